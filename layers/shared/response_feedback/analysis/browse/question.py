"""Which rated answers an admin wants to see, one by one."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from response_feedback.analysis.as_typed import read_value
from response_feedback.analysis.calendar import Span
from response_feedback.analysis.question import LONGEST_ARM, MOST_DAYS, Moment, Question
from response_feedback.answers.own_dimensions import folded
from response_feedback.errors import InvalidInput
from response_feedback.thumbs.thumb import REASONS, Reason, StoredThumb, Value

LARGEST_PAGE = 1000

_REASONS = {folded(reason): reason for reason in (*REASONS, "unspecified")}
_TypedReason = Annotated[
    Literal[Reason, "unspecified"], BeforeValidator(lambda text: _REASONS.get(folded(text), text))
]


class ThumbQuestion(Question):
    """It takes the report's whole query, so that any figure of the report leads to its thumbs."""

    since: Moment | None = Field(
        default=None, description="The first moment, in place of days or dates."
    )
    until: Moment | None = Field(
        default=None, description="With since: the last moment (default: now)."
    )
    value: Annotated[Value, BeforeValidator(read_value)] | None = Field(
        default=None, description="Only ups (1) or downs (-1)."
    )
    reason: _TypedReason | None = Field(
        default=None, description="Only this reason. unspecified: downs that have none."
    )
    dimension: str | None = Field(
        default=None, description="With key: only one arm. Alone: only thumbs in none of its arms."
    )
    key: str | None = Field(
        default=None, max_length=LONGEST_ARM, description="The arm, as the report spells it."
    )
    joined: bool | None = Field(default=None, description="Only thumbs that have a cost row.")
    unjudged: bool | None = Field(default=None, description="Skip what the host's judge has seen.")
    sample: int | None = Field(
        default=None, ge=1, le=LARGEST_PAGE, description="Draw this many, evenly among users."
    )
    seed: str | None = Field(
        default=None, max_length=64, description="The same seed draws the same sample (default: 0)."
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


class PageQuestion(ThumbQuestion):
    limit: int | None = Field(
        default=None,
        ge=1,
        le=LARGEST_PAGE,
        description="The most thumbs on a page (default: 100, or a whole sample).",
    )
    next_token: str | None = Field(
        default=None,
        max_length=1000,
        validation_alias="next_token",
        description="The nextToken of the page before, with the same other parameters.",
    )
