"""Pieces of SQL that mean the same to DuckDB and to Athena."""

from collections.abc import Iterable
from datetime import UTC, date, datetime

Value = str | float | date | None


def literal(value: Value) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, datetime):
        return f"TIMESTAMP '{value.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}'"
    if isinstance(value, date):
        return f"DATE '{value}'"
    if isinstance(value, str):
        # A quote is doubled and a backslash is plain. NUL would end the query.
        parts = ("'{}'".format(part.replace("'", "''")) for part in value.split("\0"))
        return " || chr(0) || ".join(parts)
    return str(value)


def values(rows: Iterable[Iterable[Value]]) -> str:
    """A small table, which must have a row."""
    written = (f"({', '.join(map(literal, row))})" for row in rows)
    return f"(VALUES {', '.join(written)})"


def between(column: str, start: date, end: date) -> str:
    return f"{column} BETWEEN {literal(start)} AND {literal(end)}"


def among(column: str, wanted: Iterable[Value]) -> str:
    listed = list(wanted)
    known = ", ".join(literal(value) for value in listed if value is not None)
    tests = [f"{column} IN ({known})"] * bool(known) + [f"{column} IS NULL"] * (None in listed)
    return f"({' OR '.join(tests) or 'false'})"


def all_of(conditions: Iterable[str]) -> str:
    return " AND ".join(conditions) or "true"
