"""A question, as pieces of SQL."""

import re
from datetime import datetime

from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.question import Scope
from response_feedback.answers.own_dimensions import VALUE_PATTERN
from response_feedback.snapshot.columns import ARM_COLUMNS, MERGED_COLUMNS, TABLE
from response_feedback.snapshot.sql import Engine, literal

DAY_OF_THUMB = "CAST(CAST(rated_at AS date) AS varchar)"


def listed_arms(question: Scope) -> dict[Dimension, str]:
    arms = merged_arms(question) | ({} if question.merges_arms else ARM_COLUMNS)
    return {name: arms[name] for name in question.listed_dimensions()}


def merged_arms(question: Scope) -> dict[Dimension, str]:
    arms = dict(MERGED_COLUMNS)
    for name, path in question.own.items():
        entry = literal(f"(?:^| ){re.escape(path)}=({VALUE_PATTERN})")
        arms[name] = f"nullif(regexp_extract(own_values, {entry}, 1), '')"
    if question.split_at:
        split = literal(question.split_at)
        arms["period"] = (
            f"CASE WHEN answered_at < {split} THEN 'before' "
            f"WHEN answered_at >= {split} THEN 'after' END"
        )
    return arms


def admitted(question: Scope) -> str:
    arms = merged_arms(question)
    tests = [
        f"lower({arms[name]}) = lower({literal(arm)})" for name, arm in question.wanted.items()
    ]
    return " AND ".join(tests) or "true"


def arms_left_out(engine: Engine, question: Scope, where: str) -> set[tuple[Dimension, str]]:
    """The merged arms of the rows that the filters remove."""
    if not question.wanted:
        return set()
    arms, unwanted = merged_arms(question), f"{where} AND NOT coalesce({admitted(question)}, false)"
    rows = engine.rows(f"SELECT DISTINCT {', '.join(arms.values())} FROM {TABLE} WHERE {unwanted}")
    return {(name, arm) for row in rows for name, arm in zip(arms, row, strict=True) if arm}


def first_columns(count: int) -> str:
    return ", ".join(str(position + 1) for position in range(count))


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
