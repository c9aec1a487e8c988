"""What an admin asks: which answers, over which days, and how they are sorted."""

from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from response_feedback.analysis.as_typed import (
    read_day_or_moment,
    read_days,
    read_guard_points,
    read_milliseconds,
    read_points,
    read_ratio,
)
from response_feedback.analysis.calendar import DAY, Calendar, Span
from response_feedback.analysis.dimensions import (
    DIMENSIONS,
    FILTERS,
    Dimension,
    Grouping,
    declaration,
    groupings,
)
from response_feedback.analysis.measures import COST, DURATION, GUARDRAILS, Measure, slower_than
from response_feedback.answers.own_dimensions import OwnDimensions, folded
from response_feedback.answers.scores import ScoreId, score_id_in
from response_feedback.errors import InvalidInput
from response_feedback.model import Input, with_fields
from response_feedback.settings import Settings
from response_feedback.time_zones import zone_name

DEFAULT_DAYS = 30
MOST_DAYS = 365
LONGEST_ARM = 200


def _calendar_so_far(info: ValidationInfo) -> Calendar:
    return Calendar(info.data.get("time_zone") or "UTC")  # It is missing if it was refused.


def _day_or_moment(text: str, info: ValidationInfo) -> date | datetime:
    when = read_day_or_moment(text)
    return _calendar_so_far(info).moment(when) if isinstance(when, datetime) else when


def _moment(text: str, info: ValidationInfo) -> datetime:
    return _calendar_so_far(info).start_of(_day_or_moment(text, info))


DayOrMoment = Annotated[
    date | datetime, PlainValidator(_day_or_moment), WithJsonSchema({"type": "string"})
]
Moment = Annotated[datetime, BeforeValidator(_moment)]
Days = Annotated[int, Field(ge=1, le=MOST_DAYS), BeforeValidator(read_days)]
RatioOrOff = Annotated[float | None, PlainValidator(read_ratio), WithJsonSchema({"type": "string"})]


def _deciding_score(text: str) -> str | None:
    """None is the thumbs."""
    return None if text.lower() == "thumbs" else score_id_in(text).text


DecideBy = Annotated[
    str | None, PlainValidator(_deciding_score), WithJsonSchema({"type": "string"})
]
# A decision and a rollout both take these parameters.
DECIDE_BY_HELP = "Let this score decide: NAME or NAME@VERSION."
TRUST_SCORE_HELP = "Do not require that score to agree with thumbs."
CONTROL_HELP = "The dimension's usual value."
CANDIDATE_HELP = "The dimension's value on trial."
SHARE_HELP = "That value's planned share of the traffic."
THUMBS_ONLY_HELP = "Allow a keep even if unrated answers cannot be read."


def refuse_clashes_with(decide_by: str | None, *, trust_score: bool, thumbs_only: bool) -> None:
    if trust_score and not decide_by:
        raise ValueError("trustScore goes with decideBy, which names the score")
    if thumbs_only and decide_by:
        raise ValueError("give thumbsOnly or decideBy, but not both")


class Asked(Input):
    """Any question, as one deployment takes it."""

    own: ClassVar[OwnDimensions] = {}
    usual_zone: ClassVar[str] = "UTC"
    # A window with several times this many answers is measured on a sample of about this size.
    sample_size: ClassVar[int] = 250_000
    # Whether it needs the window's whole bill, which doubles the time that the totals take.
    sums_spend: ClassVar[bool] = False

    # First, because the fields that hold a time are read in it.
    time_zone: Annotated[str, AfterValidator(zone_name)] | None = Field(
        default=None,
        max_length=64,
        description="Such as Europe/Paris (default: FEEDBACK_TIME_ZONE, or UTC).",
    )

    @classmethod
    def deployed_with(cls, settings: Settings) -> type[Self]:
        deployed = with_fields({})(cls)
        deployed.own = settings.feedback_dimensions
        deployed.usual_zone = settings.feedback_time_zone
        return deployed

    @classmethod
    def parameters(cls) -> dict[str, str]:
        """The field of each built-in parameter."""
        fields = cls.model_fields.items()
        return {str(field.validation_alias): name for name, field in fields if not field.exclude}

    @classmethod
    def names(cls) -> list[str]:
        return [*cls.parameters(), *cls.own]

    @classmethod
    def _built_in(cls, sent: dict[str, str]) -> dict[str, Any]:
        return {"timeZone": cls.usual_zone} | _respelt(sent, list(cls.parameters()))

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.time_zone or self.usual_zone)

    @cached_property
    def dimensions(self) -> dict[Dimension, Grouping]:
        """All that its answer needs."""
        return groupings(None, {})

    @property
    def measured(self) -> list[Dimension]:
        """Those of its dimensions whose arms are measured one by one, however small."""
        return list(self.dimensions)

    @property
    def guardrails(self) -> list[Measure]:
        return GUARDRAILS

    @property
    def marked(self) -> tuple[str, int] | None:
        """The name and run of the rollout whose marks give the arms."""
        return None

    @property
    def is_paired(self) -> bool:
        """Whether each user's conversations were drawn for both arms."""
        return False

    @property
    def deciding_score(self) -> ScoreId | None:
        """With no version, it means the one that is in use."""
        return None

    @property
    def sides(self) -> Grouping | None:
        """The grouping whose two arms it is about, if it is about only two."""
        return None

    @property
    def also_reads(self) -> dict[str, str]:
        """Further columns that it needs of each answer, by the names that it gives them."""
        return {}

    def answers_from(self, span: Span) -> datetime:
        """The first moment whose answers it needs."""
        return span.start

    @cached_property
    def wanted(self) -> dict[Dimension, str]:
        """The merged arm that each filter keeps."""
        return {}

    def keeps(self, dimension: Dimension, merged_arm: str | None) -> bool:
        """The one rule of every filter."""
        wanted = self.wanted.get(dimension)
        return wanted is None or wanted.casefold() == (merged_arm or "").strip().casefold()


def _respelt(sent: dict[str, str], names: list[str]) -> dict[str, str]:
    """The parameters that have one of those names, however it was typed, and a value."""
    spellings = {folded(name): name for name in names}
    return {
        spellings[folded(name)]: text.strip()
        for name, text in sent.items()
        if folded(name) in spellings and text.strip()
    }


def _filter_field(grouping: Grouping) -> tuple[Any, Any]:
    description = grouping.declared.filter_help
    codes = {folded(code): code for code in get_args(grouping.arm_type)}
    if not codes:
        return str | None, Field(default=None, max_length=LONGEST_ARM, description=description)
    as_typed = BeforeValidator(lambda text: codes.get(folded(text), text))
    kind: Any = Annotated[grouping.arm_type, as_typed]
    return kind | None, Field(default=None, description=description)


@with_fields({name: _filter_field(grouping) for name, grouping in FILTERS.items()})
class Scope(Asked):
    """What the report, the decision and the list all take."""

    from_: DayOrMoment | None = Field(
        default=None, validation_alias="from", description="The first day or moment."
    )
    to: DayOrMoment | None = Field(default=None, description="The last day or moment, inclusive.")
    split_at: Moment | None = Field(
        default=None, description="Compare before and after this moment."
    )
    margin: Annotated[float, Field(ge=1, le=50), BeforeValidator(read_points)] = Field(
        default=5, description="How many percentage points worse you accept (default: 5)."
    )
    guard_margin: Annotated[float, Field(ge=0, le=50), BeforeValidator(read_guard_points)] = Field(
        default=1,
        description="How many points worse breaches a guardrail (default: 1).",
    )
    max_duration: RatioOrOff = Field(
        default=None, description="Limit duration to, say, 1.5x control's."
    )
    max_cost: RatioOrOff = Field(default=None, description="Limit cost to, say, 1.2x control's.")
    slow_after_ms: Annotated[int, Field(ge=1), BeforeValidator(read_milliseconds)] | None = Field(
        default=None, description="Count longer answers as slow."
    )
    own_filters: SkipJsonSchema[dict[str, Annotated[str, Field(max_length=LONGEST_ARM)]]] = Field(
        default={}, exclude=True
    )

    @field_validator("dimension", check_fields=False)  # In the questions that name one.
    @classmethod
    def _known_dimension(cls, typed: str) -> Dimension:
        known = {folded(name): name for name in (*DIMENSIONS, *cls.own)}
        if folded(typed) not in known:
            raise ValueError(
                f"must be one of {', '.join(known.values())}. FEEDBACK_DIMENSIONS adds more"
            )
        return known[folded(typed)]

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, sent: dict[str, str]) -> dict[str, Any]:
        if not set(map(folded, sent)) <= set(map(folded, cls.names())):
            # Ignoring a misspelt filter would answer a different question.
            raise ValueError(f"takes only {', '.join(cls.names())}")
        return cls._built_in(sent) | {"ownFilters": _respelt(sent, list(cls.own))}

    def span(self, now: datetime) -> Span:
        calendar = self.calendar
        last = self.to or calendar.day_of(now)
        first = self.from_ or calendar.day_of(calendar.end_of(last)) - (DEFAULT_DAYS - 1) * DAY
        span = calendar.span(first, last)
        if span.start > span.end:
            raise InvalidInput(
                "from: must not be after the last day (to), which is today unless given"
            )
        if span.days > MOST_DAYS:
            raise InvalidInput(f"from: the window must be at most {MOST_DAYS} days")
        return span

    @property
    def local_split(self) -> datetime | None:
        return self.split_at and self.calendar.local(self.split_at)

    @cached_property
    def dimensions(self) -> dict[Dimension, Grouping]:
        return groupings(self.split_at, self.own)

    @property
    def guardrails(self) -> list[Measure]:
        return [
            *GUARDRAILS,
            *([slower_than(self.slow_after_ms)] if self.slow_after_ms else []),
            DURATION._replace(most_ratio=self.max_duration),
            COST._replace(most_ratio=self.max_cost),
        ]

    def filters(self) -> dict[str, str | None]:
        """By the name of its field, or of its own dimension."""
        own = {name: self.own_filters.get(name) for name in self.own}
        return {name: getattr(self, name) for name in FILTERS} | own

    @cached_property
    def wanted(self) -> dict[Dimension, str]:
        given = {one.declared.name: getattr(self, name) for name, one in FILTERS.items()}
        given |= self.own_filters
        return {name: declaration(name).merged(arm) for name, arm in given.items() if arm}


class Question(Scope):
    sums_spend: ClassVar[bool] = True

    days: Days | None = Field(default=None, description="How many recent days (default: 30).")
    baseline: str | None = Field(
        default=None,
        max_length=2000,
        description="What to compare with: VALUE or DIMENSION:VALUE, comma-separated.",
    )

    @model_validator(mode="after")
    def _one_window(self) -> Self:
        if self.days and (self.from_ or self.to):
            raise ValueError("give days, or from and to, but not both")
        return self

    def span(self, now: datetime) -> Span:
        if self.from_ or self.to:
            return super().span(now)
        days = self.days or DEFAULT_DAYS
        return Span(now - timedelta(days=days), now, days)
