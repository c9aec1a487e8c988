"""The ways to sort answers into arms. Each is a stored fact, and a rule for its values.

The rules are applied when a question is asked, so a new dimension works on an old snapshot.
"""

from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, get_origin

from pydantic import WithJsonSchema
from pydantic.alias_generators import to_snake

from response_feedback.analysis.sql import literal
from response_feedback.answers.facts import AsDimension
from response_feedback.answers.marks import read_mark
from response_feedback.answers.own_dimensions import OwnDimensions
from response_feedback.answers.stored_maps import own_values_in
from response_feedback.answers.turn_facts import FACTS


class Grouping(NamedTuple):
    declared: AsDimension
    fact: str  # The column whose values `declared.arm` takes.
    made_by: str | None = None  # That column's SQL, unless it is stored.
    arm_type: Any = str  # Or a Literal of the only arms that there are.


def _period(is_before: bool | None) -> str | None:
    return {True: "before", False: "after", None: None}[is_before]


def _own_arm(path: str, stored: str | None) -> str | None:
    return own_values_in(stored).get(path)


_OF_FACTS = sorted(
    (
        Grouping(
            fact.dimension, fact.name, None, fact.type if get_origin(fact.type) is Literal else str
        )
        for fact in FACTS
        if fact.dimension
    ),
    key=lambda grouping: not grouping.declared.comes_first,
)
PERIOD = "period"
_PERIOD = AsDimension(PERIOD, _period, reference="before")
_BY_NAME = {one.declared.name: one.declared for one in _OF_FACTS} | {_PERIOD.name: _PERIOD}
DIMENSIONS = tuple(_BY_NAME)
RELEASE = "appVersion"
# Only a rollout asks about these two. No dimension of a deployer's has a space in its name.
STAGE = AsDimension("rollout stage", in_words="stage")
MARKED_ARM = AsDimension("rollout arm", within=(STAGE.name,), reference="control", in_words="side")
_BY_NAME |= {one.name: one for one in (STAGE, MARKED_ARM)}
# The columns from which any question's arms can be made.
GROUPED_FACTS = (*(one.fact for one in _OF_FACTS), "own_values", "rollouts", "tool_errors")
# By the name of the field that holds the filter.
FILTERS = {to_snake(one.declared.name): one for one in _OF_FACTS if one.declared.filter_help}

# The OpenAPI file lists the built-in ones. A deployer can add more.
Dimension = Annotated[str, WithJsonSchema({"enum": list(DIMENSIONS), "type": "string"})]


def declaration(name: Dimension) -> AsDimension:
    """The deployer's own are taken for experiments, which nothing is adjusted for."""
    return _BY_NAME.get(name) or AsDimension(name, ignores_case=True)


def groupings_of_run(name: str, run: int) -> dict[Dimension, Grouping]:
    """A stage's arm is the rollout's version, so strata are cut at each step, pause and resume."""

    def part(field: str, stored: str | None) -> str | None:
        mark = read_mark(name, own_values_in(stored).get(name))
        return str(getattr(mark, field)) if mark and mark.run == run else None

    return {
        one.name: Grouping(one._replace(arm=partial(part, field)), "rollouts")
        for one, field in ((MARKED_ARM, "arm"), (STAGE, "version"))
    }


def groupings(split_at: datetime | None, own: OwnDimensions) -> dict[Dimension, Grouping]:
    found = {one.declared.name: one for one in _OF_FACTS}
    for name, path in own.items():
        found[name] = Grouping(
            declaration(name)._replace(arm=partial(_own_arm, path)), "own_values"
        )
    if split_at:
        found[_PERIOD.name] = Grouping(_PERIOD, "is_before", f"answered_at < {literal(split_at)}")
    return found
