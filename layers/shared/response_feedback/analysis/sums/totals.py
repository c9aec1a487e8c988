"""How much a window holds, and how much of it the filters keep."""

from collections.abc import Iterator
from typing import NamedTuple

from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.question import Scope
from response_feedback.analysis.wording import LIST_PRICES, known_arms_sentence


class ThumbTotals(NamedTuple):
    thumbs: int
    joined: int
    sessions: int
    sessions_joined: int
    kept: int
    kept_and_joined: int


def thumb_totals(engine: Engine) -> ThumbTotals:
    (totals,) = engine.rows("""
        SELECT count(*), count(*) FILTER (joined),
            count(DISTINCT session), count(DISTINCT session) FILTER (joined),
            count(*) FILTER (kept), count(*) FILTER (kept AND joined)
        FROM all_thumbs""")
    return ThumbTotals(*totals)


def known_arms(loaded: Loaded) -> dict[Dimension, set[str]]:
    """Of thumbs and of traffic, merged, and whatever the filters."""
    known = loaded.arms.known()
    if traffic := loaded.snapshot.traffic:
        return {name: known[name] | arms for name, arms in traffic.known.items()}
    return known


def price_note(loaded: Loaded) -> str | None:
    tables = ["thumbs", *["answers"] * bool(loaded.snapshot.traffic)]
    if any(loaded.engine.rows(f"FROM {one} WHERE list_priced LIMIT 1") for one in tables):
        return LIST_PRICES
    return None


def filter_notes(question: Scope, loaded: Loaded) -> Iterator[str]:
    """Where the filters leave nothing, which of them matches no thumb."""
    tables = ["thumbs WHERE joined", *["answers"] * bool(loaded.snapshot.traffic)]
    if not question.wanted or any(loaded.engine.rows(f"FROM {one} LIMIT 1") for one in tables):
        return
    known = loaded.arms.known()
    for name in question.wanted:
        if not any(question.keeps(name, arm) for arm in known[name]):
            yield f"The {name} filter matches nothing. {known_arms_sentence(name, known[name])}"
