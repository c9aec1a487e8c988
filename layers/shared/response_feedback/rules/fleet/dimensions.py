"""The ways to sort answers into arms. None leaves an answer out of that dimension."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_origin

from pydantic.alias_generators import to_snake

from response_feedback.rules.facts import AsDimension
from response_feedback.rules.thumbs import StoredThumb
from response_feedback.rules.turn_facts import FACTS, Turn

ArmOf = Callable[[Turn], str | None]


class FactDimension(NamedTuple):
    fact: str
    arm_type: Any  # Text, or a Literal of the only arms that there are.
    declared: AsDimension

    def arm_of(self, turn: Turn) -> str | None:
        return self.declared.arm(getattr(turn, self.fact))


def _arm_type(fact_type: Any) -> Any:
    return fact_type if get_origin(fact_type) is Literal else str


_DECLARED = sorted(
    (
        FactDimension(fact.name, _arm_type(fact.type), fact.dimension)
        for fact in FACTS
        if fact.dimension
    ),
    key=lambda dimension: not dimension.declared.comes_first,
)
DIMENSIONS = (*(dimension.declared.name for dimension in _DECLARED), "period")
ARM_ORDERS = {one.declared.name: one.declared.arm_order for one in _DECLARED}
# By the name of the field that holds the filter.
FILTERS = {to_snake(one.declared.name): one for one in _DECLARED if one.declared.filter_help}

if TYPE_CHECKING:
    Dimension = str
else:
    Dimension = Literal[DIMENSIONS]  # So that the OpenAPI file lists them.


class RatedAnswer(NamedTuple):
    thumb: StoredThumb
    turn: Turn | None  # None: no cost row.


def dimensions(split_at: datetime | None) -> dict[Dimension, ArmOf]:
    always: dict[Dimension, ArmOf] = {one.declared.name: one.arm_of for one in _DECLARED}
    if split_at is None:
        return always
    return always | {"period": lambda turn: "before" if turn.answered_at < split_at else "after"}
