"""What an admin asks of the report."""

from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from response_feedback.analysis.as_typed import read_date, read_moment, read_points
from response_feedback.analysis.dimensions import (
    DIMENSIONS,
    FILTERS,
    ArmOf,
    Dimension,
    FactDimension,
    declaration,
    dimensions,
)
from response_feedback.answers.own_dimensions import OwnDimensions, folded
from response_feedback.answers.turn_facts import Turn
from response_feedback.errors import InvalidInput
from response_feedback.model import Input, with_fields

DEFAULT_DAYS = 30
MOST_DAYS = 365
LONGEST_ARM = 200

TypedDate = Annotated[date, BeforeValidator(read_date)]
# The dimensions by which thumbs are counted together, in a fixed order.
Breakdown = tuple[Dimension, ...]
DAY = "day"  # In a breakdown: the day of the thumb.


def _filter_field(dimension: FactDimension) -> tuple[Any, Any]:
    description = dimension.declared.filter_help
    codes = {folded(code): code for code in get_args(dimension.arm_type)}
    if not codes:
        return str | None, Field(default=None, max_length=LONGEST_ARM, description=description)
    as_typed = BeforeValidator(lambda text: codes.get(folded(text), text))
    kind: Any = Annotated[dimension.arm_type, as_typed]
    return kind | None, Field(default=None, description=description)


def breakdown_for(name: Dimension) -> Breakdown:
    """A dimension and its strata. Sorted, so that dimensions with the same ones share tallies."""
    return tuple(sorted({name, *declaration(name).within}))


class Span(NamedTuple):
    """Both ends are included."""

    start: datetime
    end: datetime
    days: int


@with_fields({name: _filter_field(dimension) for name, dimension in FILTERS.items()})
class Scope(Input):
    """What the report and the decision both take: which answers, and how they are sorted."""

    own: ClassVar[OwnDimensions] = {}
    merges_arms: ClassVar[bool] = False

    from_: TypedDate | None = Field(
        default=None, validation_alias="from", description="The first day, in UTC."
    )
    to: TypedDate | None = Field(default=None, description="The last day, in UTC, included.")
    split_at: Annotated[datetime, BeforeValidator(read_moment)] | None = Field(
        default=None, description="Compare answers given before and after this moment."
    )
    margin: Annotated[float, Field(ge=1, le=50), BeforeValidator(read_points)] = Field(
        default=5, description="Percentage points within which an arm is no worse (default: 5)."
    )

    @classmethod
    def with_dimensions(cls, own: OwnDimensions) -> type[Self]:
        """Also knows the deployer's own dimensions, and takes a filter for each."""
        fields = {
            f"own_{name}": (
                str | None,
                Field(
                    default=None,
                    max_length=LONGEST_ARM,
                    validation_alias=name,
                    description=f"Only this value of {path}.",
                ),
            )
            for name, path in own.items()
        }
        extended = with_fields(fields)(cls)
        extended.own = own
        return extended

    @classmethod
    def names(cls) -> list[str]:
        return [str(field.validation_alias) for field in cls.model_fields.values()]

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
        names = {folded(name): name for name in cls.names()}
        if any(folded(name) not in names for name in sent):
            # Ignoring a misspelt filter would answer a different question.
            raise ValueError(f"takes only {', '.join(names.values())}")
        return {names[folded(name)]: text.strip() for name, text in sent.items() if text.strip()}

    def span(self, now: datetime) -> Span:
        last = self.to or now.date()
        first = self.from_ or last - timedelta(days=DEFAULT_DAYS - 1)
        days = (last - first).days + 1
        if days < 1:
            raise InvalidInput("from: must not be after to, which is today unless given")
        if days > MOST_DAYS:
            raise InvalidInput(f"from: the window must be at most {MOST_DAYS} days")
        return Span(
            datetime.combine(first, time.min, UTC), datetime.combine(last, time.max, UTC), days
        )

    @cached_property
    def merged_dimensions(self) -> dict[Dimension, ArmOf]:
        return dimensions(self.split_at, self.own, merged=True)

    def listed_dimensions(self) -> dict[Dimension, ArmOf]:
        """Those whose arms are measured one by one."""
        return dimensions(self.split_at, self.own)

    def breakdowns(self) -> set[Breakdown]:
        return set(map(breakdown_for, self.merged_dimensions))

    def cell_dimensions(self) -> Breakdown:
        """All that the breakdowns name. Costs are added up by these together."""
        return tuple(sorted({name for names in self.breakdowns() for name in names} - {DAY}))

    def filters(self) -> dict[str, str | None]:
        own = {name: getattr(self, f"own_{name}") for name in self.own}
        return {name: getattr(self, name) for name in FILTERS} | own

    @cached_property
    def wanted(self) -> dict[Dimension, str]:
        """The merged arm that each filter keeps."""
        named = {name: one.declared.name for name, one in FILTERS.items()}
        given = {named.get(name, name): arm for name, arm in self.filters().items() if arm}
        return {name: declaration(name).merged(arm) for name, arm in given.items()}

    def admits(self, turn: Turn | None) -> bool:
        for name, wanted in self.wanted.items():
            arm = self.merged_dimensions[name](turn) if turn else None
            if arm is None or arm.casefold() != wanted.casefold():
                return False
        return True


class Question(Scope):
    days: int | None = Field(
        default=None, ge=1, le=MOST_DAYS, description="The last so many days (default: 30)."
    )
    baseline: str | None = Field(
        default=None,
        max_length=2000,
        description="Reference arms, comma-separated, each as ARM or DIMENSION:ARM.",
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
