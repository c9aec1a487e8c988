"""What an admin asks of the report, read as people type it."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any, NamedTuple, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from response_feedback.errors import InvalidInput
from response_feedback.rules.fleet.dimensions import FILTERS, FactDimension
from response_feedback.rules.model import Input, with_fields
from response_feedback.rules.turn_facts import Turn

DEFAULT_DAYS = 30
MOST_DAYS = 365

_DATE_FORMATS = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_YEARS = range(2000, 2200)


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _date(text: str) -> date:
    spaced = re.sub(r"[-/.,\s]+", " ", text)
    # strptime would read 202611 as the first of January.
    is_too_short = spaced.isdecimal() and len(spaced) < len("20261101")
    for form in () if is_too_short else _DATE_FORMATS:
        with suppress(ValueError):
            if (parsed := datetime.strptime(f"{spaced} Z", f"{form} %z")).year in _YEARS:
                return parsed.date()
    raise ValueError(
        "must be a real date, year first or with the month's name, such as 2026-12-01 "
        "(01/12/2026 could be either of two days)"
    )


def _moment(text: str) -> datetime:
    # An unescaped "+" in a query string arrives as a space.
    iso = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", text.upper().removesuffix(" UTC"))
    with suppress(ValueError):
        if (parsed := datetime.fromisoformat(iso)).year in _YEARS:
            return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    with suppress(ValueError):
        return datetime.combine(_date(text), time.min, UTC)
    raise ValueError("must be a moment such as 2026-12-01T14:30:00Z, or a date such as 2026-12-01")


def _filter_field(dimension: FactDimension) -> tuple[Any, Any]:
    description = dimension.declared.filter_help
    codes = {_folded(code): code for code in get_args(dimension.arm_type)}
    if not codes:
        return str | None, Field(default=None, max_length=200, description=description)
    as_typed = BeforeValidator(lambda text: codes.get(_folded(text), text))
    kind: Any = Annotated[dimension.arm_type, as_typed]
    return kind | None, Field(default=None, description=description)


def _points(text: str) -> float:
    with suppress(ValueError):
        if 1 <= (points := float(text.removesuffix("%").replace(",", "."))) <= 50:
            return points
    raise ValueError("must be 1 to 50 percentage points: write 5, not 0.05")


class Span(NamedTuple):
    """Both ends are included."""

    start: datetime
    end: datetime
    days: int


@with_fields({name: _filter_field(dimension) for name, dimension in FILTERS.items()})
class Question(Input):
    days: int | None = Field(
        default=None, ge=1, le=MOST_DAYS, description="The last so many days (default: 30)."
    )
    from_: Annotated[date, BeforeValidator(_date)] | None = Field(
        default=None, validation_alias="from", description="The first day, in UTC."
    )
    to: Annotated[date, BeforeValidator(_date)] | None = Field(
        default=None, description="The last day, in UTC, included."
    )
    split_at: Annotated[datetime, BeforeValidator(_moment)] | None = Field(
        default=None, description="Compare answers given before and after this moment."
    )
    baseline: str | None = Field(
        default=None,
        max_length=2000,
        description="Reference arms, comma-separated, each as ARM or DIMENSION:ARM.",
    )
    margin: Annotated[float, Field(ge=1, le=50), BeforeValidator(_points)] = Field(
        default=5, description="Percentage points within which an arm is no worse (default: 5)."
    )

    @classmethod
    def names(cls) -> list[str]:
        return [str(field.validation_alias) for field in cls.model_fields.values()]

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, sent: dict[str, str]) -> dict[str, Any]:
        names = {_folded(name): name for name in cls.names()}
        if any(_folded(name) not in names for name in sent):
            # Ignoring a misspelt filter would answer a different question.
            raise ValueError(f"takes only {', '.join(names.values())}")
        return {names[_folded(name)]: text.strip() for name, text in sent.items() if text.strip()}

    @model_validator(mode="after")
    def _one_window(self) -> Self:
        if self.days and (self.from_ or self.to):
            raise ValueError("give days, or from and to, but not both")
        return self

    def span(self, now: datetime) -> Span:
        if not (self.from_ or self.to):
            days = self.days or DEFAULT_DAYS
            return Span(now - timedelta(days=days), now, days)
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

    def filters(self) -> dict[str, str | None]:
        return {name: getattr(self, name) for name in FILTERS}

    def admits(self, turn: Turn | None) -> bool:
        for name, dimension in FILTERS.items():
            wanted = getattr(self, name)
            if wanted is None:
                continue
            arm = dimension.arm_of(turn) if turn else None
            if arm is None or arm.casefold() != wanted.casefold():
                return False
        return True
