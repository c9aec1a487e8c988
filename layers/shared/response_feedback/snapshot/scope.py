"""A question, as pieces of SQL."""

from datetime import datetime

from response_feedback.rules.fleet.dimensions import FILTERS, Dimension, dimensions
from response_feedback.rules.fleet.question import Question
from response_feedback.snapshot.columns import ARM_COLUMNS, TABLE
from response_feedback.snapshot.sql import literal


def arm_expressions(question: Question) -> dict[Dimension, str]:
    columns = dict(ARM_COLUMNS)
    if question.split_at:
        split = literal(question.split_at)
        columns["period"] = (
            f"CASE WHEN answered_at < {split} THEN 'before' "
            f"WHEN answered_at >= {split} THEN 'after' END"
        )
    return {name: columns[name] for name in dimensions(question.split_at)}


def admitted(question: Question) -> str:
    tests = [
        f"lower({ARM_COLUMNS[FILTERS[name].declared.name]}) = lower({literal(wanted)})"
        for name, wanted in question.filters().items()
        if wanted is not None
    ]
    return " AND ".join(tests) or "true"


def between(column: str, start: datetime, end: datetime) -> str:
    return f"{column} BETWEEN {literal(start)} AND {literal(end)}"


def count_where(condition: str) -> str:
    return f"count(CASE WHEN {condition} THEN 1 END)"


def in_each_arm(arms: dict[str, str], columns: str, measures: str, where: str, by: str) -> str:
    """Group by each dimension in turn, in one pass over the files.

    The rows are `dimension`, `arm`, `by` and the measures. Where `dimension` is null they are of
    the whole fleet. Where only `arm` is, they are of the answers that are in no arm.
    """
    keys = {name: f"arm_{number}" for number, name in enumerate(arms)}
    named = " ".join(f"WHEN grouping({key}) = 0 THEN {literal(n)}" for n, key in keys.items())
    selected = ", ".join(f"{arms[name]} AS {key}" for name, key in keys.items())
    sets = ", ".join(f"({key}, {by})" for key in keys.values())
    return (
        f"SELECT CASE {named} END AS dimension, coalesce({', '.join(keys.values())}) AS arm, "
        f"{by}, {measures} "
        f"FROM (SELECT {selected}, {by}, {columns} FROM {TABLE} WHERE {where}) AS chosen "
        f"GROUP BY GROUPING SETS ({sets}, ({by}))"
    )
