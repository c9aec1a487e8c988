"""The little that the two engines share: one dialect, and rows of plain values."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, Protocol


class Engine(Protocol):
    longest_query: int  # In characters.

    def rows(self, query: str) -> Iterator[tuple[Any, ...]]:
        """Numbers, text, booleans, dates, and times in UTC without a zone."""
        ...


def literal(value: str | datetime) -> str:
    """In both dialects a quote is doubled and a backslash is plain. NUL would end a query."""
    if isinstance(value, datetime):
        return f"TIMESTAMP '{value.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}'"
    return " || chr(0) || ".join(
        "'{}'".format(part.replace("'", "''")) for part in value.split("\0")
    )
