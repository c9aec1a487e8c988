"""The columns of the snapshot's files. Those of the turn follow from its declared facts."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from response_feedback.answers.facts import AsDimension, NamedFact, as_it_is
from response_feedback.answers.turn_facts import FACTS

# A later release may add columns, which older files then lack. Any other change needs a new one.
FORMAT_VERSION = 1
TABLE = "turns"

ANSWER, SIDE_CALL, THUMB = "answer", "sideCall", "thumb"
SCORE = "score"  # No segment has this kind of row. See `scoring.py`.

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
# These are for people's own queries. The analysis works arms out from the facts.
DERIVED_ARMS = [
    (column, FACTS.index(fact), rule)
    for fact, one in _DIMENSIONS
    for column, rule in {
        _merged_column(fact, one): one.merged_arm,
        _arm_column(fact, one): one.arm,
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
    Column("message_text_id", "string"),
    Column("retry_message_text_id", "string"),
    Column("regenerated", "boolean"),
    Column("rollout_labels", "string"),
    Column("answer_scores", "string"),
)

NO_ROWS = f"SELECT {', '.join(f'NULL::{kind} AS {name}' for name, kind in COLUMNS)} WHERE false"
# The columns that tell whether two rows come from one thumb row, or from one recorded answer.
ONE_THUMB_PER = ("rater", "session_id", "message_id", "message_text_id")
ONE_ANSWER_PER = (*ONE_THUMB_PER, "answered_at")

# For the reference, where a name leaves something unsaid.
MEANINGS = {
    "kind": "`answer`; `sideCall`, a model call outside any answer; or `thumb`, a rating whose "
    "answer is missing or in another row. Leave `thumb` rows out of sums.",
    "rater": "A keyed hash of the user's id",
    "session_id": "Null if not `rateable`",
    "message_id": "The rated message, or else the answer's last",
    "rateable": "False where nobody could rate it, as in an API key's session",
    "known_cost_usd": "The known part of the cost. Sum this for the bill.",
    "thumb": "1, -1 or null",
    "rework_usd": "What a retry cost",
    "scores": "A judge's scores on the thumb, as in `Correctness=0.5`",
    "message_text_id": "In place of `message_id`, if that is text",
    "regenerated": "Whether a new attempt replaced it within an hour. Null unless it is from "
    "`recorder.answer` or `POST /answers`.",
    "rollout_labels": "What each rollout gave, as in `name=gpt-4o-mini`",
    "answer_scores": "Your app's, as in `helpful@v2=0.8 resolved=1`",
    "model_merged": "Without a gateway's prefix, Bedrock's region or an ARN",
}


def same_in(first: str, second: str, columns: Sequence[str]) -> str:
    """A join's condition. A row has only one of the two message ids, so nulls must match."""
    return " AND ".join(f"{first}.{name} IS NOT DISTINCT FROM {second}.{name}" for name in columns)


def rows_in(json_lines: str) -> str:
    """DuckDB's query for a file of the rows that `rows.py` makes, given its path as SQL."""
    as_sent = {name: "bigint" if kind == "timestamp" else kind for name, kind in COLUMNS}
    columns = ", ".join(
        f"make_timestamp({name}) AS {name}" if kind == "timestamp" else name
        for name, kind in COLUMNS
    )
    # ignore_errors makes a number that does not fit unknown, rather than lose the file.
    return (
        f"SELECT {columns} FROM read_json({json_lines}, format = 'newline_delimited', "
        f"columns = {as_sent}, ignore_errors = true)"
    )
