"""The columns of the snapshot's files. Those of the turn follow from its declared facts."""

from datetime import datetime
from typing import Any, NamedTuple

from response_feedback.answers.facts import AsDimension, NamedFact, as_it_is
from response_feedback.answers.turn_facts import FACTS

# A later release may add columns, which older files then lack. Any other change needs a new one.
FORMAT_VERSION = 1
TABLE = "turns"

ANSWER, SIDE_CALL, THUMB = "answer", "sideCall", "thumb"

# As Glue names them. DuckDB takes the same names.
_SQL_TYPES: dict[Any, str] = {
    bool: "boolean",
    int: "bigint",
    float: "double",
    datetime: "timestamp",
}


class Column(NamedTuple):
    name: str
    type: str


def _arm_column(fact: NamedFact, declared: AsDimension) -> str:
    return fact.name if declared.arm is as_it_is else f"{fact.name}_arm"


def _merged_column(fact: NamedFact, declared: AsDimension) -> str:
    return _arm_column(fact, declared) if declared.merged is as_it_is else f"{fact.name}_merged"


_DIMENSIONS = [(fact, fact.dimension) for fact in FACTS if fact.dimension]
ARM_COLUMNS = {one.name: _arm_column(fact, one) for fact, one in _DIMENSIONS}
MERGED_COLUMNS = {one.name: _merged_column(fact, one) for fact, one in _DIMENSIONS}
# Arms are worked out by the sweep, so that no query has to repeat a dimension's rule.
DERIVED_ARMS = [
    (column, FACTS.index(fact), rule)
    for fact, one in _DIMENSIONS
    for column, rule in {
        MERGED_COLUMNS[one.name]: one.merged_arm,
        ARM_COLUMNS[one.name]: one.arm,
    }.items()
    if column != fact.name
]

COLUMNS = (
    Column("kind", "string"),
    Column("rater", "bigint"),
    Column("session_id", "string"),
    Column("message_id", "bigint"),
    Column("rateable", "boolean"),
    *(Column(fact.name, _SQL_TYPES.get(fact.type, "string")) for fact in FACTS),
    *(Column(name, "string") for name, _, _ in DERIVED_ARMS),
    Column("known_cost_usd", "double"),
    Column("copied", "boolean"),
    Column("continued", "boolean"),
    Column("thumb", "bigint"),
    Column("reason", "string"),
    Column("rated_at", "timestamp"),
    Column("retry_message_id", "bigint"),
    Column("rework_usd", "double"),
    Column("rework_incomplete", "boolean"),
    Column("scores", "string"),
)
