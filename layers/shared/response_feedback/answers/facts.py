"""The parts from which `turn_facts` declares a fact. None always means unknown."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar, get_args, get_type_hints

from response_feedback.model import LONGEST_LABEL

T = TypeVar("T")

LARGEST_COUNT = 2**53
_NUMBERS = (float, int)  # And not bool.
# "1,250" and "0,25" stay unknown, because a comma could mean either.
_NUMBER_AS_TEXT = re.compile(
    r"\s*\$?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?)\s*", re.ASCII | re.IGNORECASE
)
_FLAGS_AS_TEXT = {"true": True, "false": False}


def as_it_is(value: Any) -> Any:
    return value


class Reference(Enum):
    """Ways to choose the arm that findings set the others against."""

    CONTROL = auto()  # The one with a name such as "control", or else the largest.
    DEAREST = auto()
    PREDECESSOR = auto()  # For each arm, the one that came before it.


class AsDimension(NamedTuple):
    """Makes the report compare answers by this fact."""

    name: str
    arm: Callable[[Any], str | None] = as_it_is  # None leaves an answer out.
    filter_help: str | None = None  # With this, the report also takes a filter of that name.
    comes_first: bool = False
    arm_order: tuple[str, ...] = ()  # Without this, the largest arm comes first.
    within: tuple[str, ...] = ()  # Findings compare only answers that agree on these dimensions.
    reference: Reference | str = Reference.CONTROL  # Text names one of a fixed set of arms.
    not_compared: tuple[str, ...] = ()  # Arms that get no finding, unless one is the baseline.
    # Gives the arms that are one thing under several names the same name.
    merged: Callable[[str], str] = as_it_is
    in_words: str | None = None  # In a sentence, where its name will not do.
    ignores_case: bool = False
    is_chosen: bool = True  # The app picks an answer's arm, and so can go back to another.

    def unspelt(self, arm: str) -> str:
        """The same for every spelling of one arm."""
        return arm.casefold() if self.ignores_case else arm

    def merged_arm(self, fact: Any) -> str | None:
        arm = self.arm(fact)
        return self.merged(arm) if arm else None


class Fact(NamedTuple):
    """`read` gets one cost row's `attributes`, and `combine` gets its result for each call."""

    attributes: str  # Paths, separated by spaces.
    read: Callable[..., Any] | None  # None: the fact is not read from fixed attributes.
    combine: Callable[[Sequence[Any]], Any]
    dimension: AsDimension | None = None
    means: str = ""  # For the reference, where the name and the attributes leave something unsaid.


class NamedFact(NamedTuple):
    name: str
    type: Any  # Without its "| None".
    paths: tuple[str, ...]
    read: Callable[..., Any] | None
    combine: Callable[[Sequence[Any]], Any]
    dimension: AsDimension | None
    means: str = ""


def facts_declared_on(record: type) -> tuple[NamedFact, ...]:
    """One for each field, all of which are `Annotated[type, Fact(...)]`."""
    facts = []
    for name, annotation in get_type_hints(record, include_extras=True).items():
        kind, fact = get_args(annotation)
        if type(None) in get_args(kind):
            kind = get_args(kind)[0]
        paths = tuple(fact.attributes.split())
        facts.append(NamedFact(name, kind, paths, *fact[1:]))
    return tuple(facts)


# Reading one attribute. A number or a flag can be written as text. Any other type is unknown.


def label(value: object) -> str | None:
    """A name that the host gives to a model, an agent or a release."""
    return value[:LONGEST_LABEL] if isinstance(value, str) and value else None


def flag(value: object) -> bool | None:
    if isinstance(value, str):
        return _FLAGS_AS_TEXT.get(value.strip().lower())
    return value if isinstance(value, bool) else None


def amount(value: Any) -> float | None:
    if type(value) is str and (match := _NUMBER_AS_TEXT.fullmatch(value)):
        value = float(match[1])
    return value if type(value) in _NUMBERS and 0 <= value < LARGEST_COUNT else None


def whole(value: Any) -> int | None:
    number = amount(value)
    return None if number is None else round(number)


def one_of(codes: Sequence[T]) -> Callable[[object], T | None]:
    return lambda value: codes[codes.index(value)] if value in codes else None


# Combining a turn's calls, oldest first. Given one value, each must give it back.


def latest(values: Sequence[T | None]) -> T | None:
    for value in reversed(values):
        if value is not None:
            return value
    return None


def total(values: Sequence[Any]) -> Any:
    """One unknown part makes the total unknown, not smaller."""
    return None if None in values else round(sum(values), 10)


def total_of_known(values: Sequence[Any]) -> Any:
    """For an attribute that only some of a turn's rows are meant to have."""
    known = [value for value in values if value is not None]
    return sum(known) if known else None
