"""The ways to sort answers into arms. None leaves an answer out of that dimension."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, get_origin

from pydantic import WithJsonSchema
from pydantic.alias_generators import to_snake

from response_feedback.answers.facts import AsDimension
from response_feedback.answers.own_dimensions import OwnDimensions, unpacked
from response_feedback.answers.turn_facts import FACTS, Turn
from response_feedback.thumbs.thumb import StoredThumb

ArmOf = Callable[[Turn], str | None]


class FactDimension(NamedTuple):
    fact: str
    arm_type: Any  # Text, or a Literal of the only arms that there are.
    declared: AsDimension

    def arm_of(self, turn: Turn) -> str | None:
        return self.declared.arm(getattr(turn, self.fact))

    def merged_arm_of(self, turn: Turn) -> str | None:
        return self.declared.merged_arm(getattr(turn, self.fact))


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
_PERIOD = AsDimension("period", reference="before")
_BY_NAME = {one.declared.name: one.declared for one in _DECLARED} | {_PERIOD.name: _PERIOD}
DIMENSIONS = tuple(_BY_NAME)
ARM_ORDERS = {one.declared.name: one.declared.arm_order for one in _DECLARED}
# By the name of the field that holds the filter.
FILTERS = {to_snake(one.declared.name): one for one in _DECLARED if one.declared.filter_help}

# The OpenAPI file lists the built-in ones. A deployer can add more.
Dimension = Annotated[str, WithJsonSchema({"enum": list(DIMENSIONS), "type": "string"})]


class RatedAnswer(NamedTuple):
    thumb: StoredThumb
    turn: Turn | None  # None: no cost row.


def declaration(name: Dimension) -> AsDimension:
    """The deployer's own are taken for experiments, which nothing is adjusted for."""
    return _BY_NAME.get(name) or AsDimension(name)


def dimensions(
    split_at: datetime | None, own: OwnDimensions | None = None, *, merged: bool = False
) -> dict[Dimension, ArmOf]:
    """`merged` makes one arm of a model that has several ids."""
    found: dict[Dimension, ArmOf] = {
        one.declared.name: one.merged_arm_of if merged else one.arm_of for one in _DECLARED
    }
    found |= {name: partial(_own_arm, path) for name, path in (own or {}).items()}
    if split_at:
        found["period"] = lambda turn: "before" if turn.answered_at < split_at else "after"
    return found


def _own_arm(path: str, turn: Turn) -> str | None:
    return unpacked(turn.own_values).get(path)
