"""How much a window holds, and how much of it the filters keep."""

from collections.abc import Iterator
from typing import NamedTuple

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.totals import OF_ANSWERS
from response_feedback.analysis.load.window import Loaded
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


def price_note(loaded: Loaded) -> str | None:
    tables = "thumbs", "answers"
    if any(loaded.engine.rows(f"FROM {one} WHERE list_priced LIMIT 1") for one in tables):
        return LIST_PRICES
    return None


def filter_notes(question: Scope, loaded: Loaded) -> Iterator[str]:
    """Where the filters leave nothing, these say which of them matches nothing."""
    tables = "thumbs WHERE joined", f"totals WHERE {OF_ANSWERS}"
    if not question.wanted or any(loaded.engine.rows(f"FROM {one} LIMIT 1") for one in tables):
        return
    known, unread = loaded.arms.known(), loaded.completeness.thumbs.unread
    for name in question.wanted:
        if any(question.keeps(name, arm) for arm in known[name]):
            continue
        if unread:
            yield f"What the {name} filter matches may be among the thumbs that could not be read."
        else:
            yield f"The {name} filter matches nothing. {known_arms_sentence(name, known[name])}"
