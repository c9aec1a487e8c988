"""Which rated answers an admin wants to see, one by one."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from response_feedback.analysis.as_typed import read_count, read_value
from response_feedback.analysis.calendar import Span
from response_feedback.analysis.measures import GUARDRAILS
from response_feedback.analysis.question import LONGEST_ARM, MOST_DAYS, Moment, Question
from response_feedback.answers.marks import read_mark
from response_feedback.answers.own_dimensions import folded
from response_feedback.answers.turn_facts import Turn
from response_feedback.errors import InvalidInput
from response_feedback.thumbs.thumb import REASONS, Reason, StoredThumb, Value, checked_id

LARGEST_PAGE = 1000

_REASONS = {folded(reason): reason for reason in (*REASONS, "unspecified")}
_TypedReason = Annotated[
    Literal[Reason, "unspecified"], BeforeValidator(lambda text: _REASONS.get(folded(text), text))
]
_PageSize = Annotated[int, Field(ge=1, le=LARGEST_PAGE), BeforeValidator(read_count)]
# A thumb's stamp does not say whether its answer was regenerated.
_MEASURES = {folded(one.name): one for one in GUARDRAILS if one.name != "regenerated"}


def words_if_listed(measure: str | None) -> str | None:
    """They complete "answers that …". None unless the list can pick by that measure."""
    listed = _MEASURES.get(folded(measure or ""))
    return listed.words if listed else None


def _measure(typed: str) -> str:
    if folded(typed) not in _MEASURES:
        raise ValueError(f"must be one of {', '.join(one.name for one in _MEASURES.values())}")
    return _MEASURES[folded(typed)].name


class ThumbQuestion(Question):
    """It takes the report's whole query, so that any figure of the report leads to its thumbs."""

    since: Moment | None = Field(default=None, description="The first moment.")
    until: Moment | None = Field(default=None, description="With since: the last moment.")
    value: Annotated[Value, BeforeValidator(read_value)] | None = Field(
        default=None, description="Only ups (1) or downs (-1)."
    )
    reason: _TypedReason | None = Field(
        default=None, description="Only this reason, or unspecified."
    )
    dimension: str | None = Field(
        default=None, description="With key, filter by this. Alone, list thumbs that lack it."
    )
    key: str | None = Field(
        default=None, max_length=LONGEST_ARM, description="That dimension's value."
    )
    measure: Annotated[str, AfterValidator(_measure)] | None = Field(
        default=None, description="Only answers that this guardrail counts."
    )
    kept_rollout: str | None = Field(
        default=None,
        max_length=LONGEST_ARM,
        description="Only this kept rollout's answers.",
    )
    session_id: Annotated[str, AfterValidator(checked_id)] | None = Field(
        default=None, description="Only this session."
    )
    joined: bool | None = Field(default=None, description="Only thumbs whose answer was recorded.")
    unjudged: bool | None = Field(
        default=None, description="Skip what agentcore-public-stack has judged."
    )
    sample: _PageSize | None = Field(
        default=None, description="Draw this many, evenly among users."
    )
    seed: str | None = Field(
        default=None, max_length=64, description="The same seed gives the same sample (default: 0)."
    )

    @model_validator(mode="after")
    def _parts_that_go_together(self) -> Self:
        if self.since and (self.days or self.from_ or self.to):
            raise ValueError("give since, or days, or from and to, but only one of those")
        if self.dimension == "period" and not self.split_at:
            raise ValueError("the dimension period needs splitAt")
        for part, needs in (("until", "since"), ("key", "dimension"), ("seed", "sample")):
            if getattr(self, part) and not getattr(self, needs):
                raise ValueError(f"{part} needs {needs}")
        return self

    def span(self, now: datetime) -> Span:
        if not self.since:
            return super().span(now)
        end = self.until or now
        if self.since > end:
            raise InvalidInput("since: must not be after until, which is now unless given")
        if end - self.since > timedelta(days=MOST_DAYS + 1):
            raise InvalidInput(f"since: the window must be at most {MOST_DAYS} days")
        return self.calendar.span(self.since, end)

    def wants_thumb(self, thumb: StoredThumb) -> bool:
        value = self.value or (-1 if self.reason == "unspecified" else thumb.value)
        has_reason = self.reason in (None, thumb.reason or "unspecified")
        is_skipped = self.unjudged and thumb.scores is not None
        return thumb.value == value and has_reason and not is_skipped

    def wants_marks_of(self, turn: Turn | None) -> bool:
        """An incident names several rollouts as "a + b", if its answers were under them all."""
        marks = (turn and turn.rollouts) or {}
        names = re.findall(r"[^\s+,]+", (self.kept_rollout or "").lower())
        found = (read_mark(name, marks.get(name)) for name in names)
        return all(mark and mark.arm == "kept" for mark in found)


class PageQuestion(ThumbQuestion):
    limit: _PageSize | None = Field(
        default=None,
        description="The most thumbs on a page (default: 100, or a whole sample).",
    )
    next_token: str | None = Field(
        default=None,
        max_length=1000,
        validation_alias="next_token",
        description="The nextToken of the page before, with the same other parameters.",
    )
