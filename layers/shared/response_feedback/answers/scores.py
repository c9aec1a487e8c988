"""A score: a number from 0 to 1 that a judge or the app gives an answer. Higher is better."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from numbers import Real
from operator import attrgetter
from typing import NamedTuple

from response_feedback.answers.own_dimensions import code
from response_feedback.thumbs.thumb import MessageRef

MOST_SCORES = 20  # Of different names, on one answer.
# A writer cannot tell which attempt an earlier score followed, so a name keeps its last few.
KEPT_OF_A_NAME = 10
DECIMALS = 6
_CODE_RULE = "must be 1 to 64 letters, digits or . _ : -"
_BEFORE_VERSION = "@"  # No code can hold it.


class ScoreId(NamedTuple):
    """Two versions of a score are two measures, and are never compared with each other."""

    name: str
    version: str | None = None

    @property
    def text(self) -> str:
        """As in helpful@v2."""
        return f"{self.name}{_BEFORE_VERSION}{self.version}" if self.version else self.name


class Score(NamedTuple):
    id: ScoreId
    value: float
    given_at: datetime
    # With this, the score belongs to the first attempt that began then or later. With none, it
    # belongs to the attempt that it followed.
    attempt_at: datetime | None = None


class MessageScores(NamedTuple):
    """What one row holds: the scores of all of a message's attempts."""

    message: MessageRef
    scores: list[Score]


def score_name(typed: object) -> str:
    """Letter case and the spaces around it make no difference."""
    if not (isinstance(typed, str) and (name := code(typed.strip().lower()))):
        raise ValueError(f"{_CODE_RULE}, such as helpful")
    return name


def score_version(typed: object) -> str | None:
    """A whole number is read as it would be written."""
    if typed is None or (isinstance(typed, str) and not typed.strip()):
        return None
    if not (version := code(typed.strip().lower() if isinstance(typed, str) else typed)):
        raise ValueError(f"{_CODE_RULE}, such as v2")
    return version


def score_value(given: object) -> float:
    with suppress(OverflowError, ValueError):
        # NumPy's bool is no number until it is taken out.
        plain = given.item() if hasattr(given, "item") else given
        if isinstance(plain, Real | Decimal) and 0 <= (value := float(plain)) <= 1:
            return round(abs(value), DECIMALS)  # Or -0.0 would keep its sign.
    raise ValueError("must be true or false, or a number from 0 to 1, where higher is better")


def score_id_in(typed: str) -> ScoreId:
    name, _, version = typed.partition(_BEFORE_VERSION)
    return ScoreId(score_name(name), score_version(version))


def as_entry(score: Score) -> str:
    """As the snapshot's `answer_scores` lists it."""
    return f"{score.id.text}={score.value:g}"


def replaced_among(last_written_first: Iterable[Score]) -> list[Score]:
    """Those of one message that a later score has surely replaced, or that are too many to keep."""
    kept: dict[str, list[datetime]] = defaultdict(list)
    replaced = []
    for score in sorted(last_written_first, key=attrgetter("given_at"), reverse=True):
        moments, moment = kept[score.id.name], score.attempt_at or score.given_at
        if moment in moments or len(moments) >= KEPT_OF_A_NAME:
            replaced.append(score)
        else:
            moments.append(moment)
    return replaced
