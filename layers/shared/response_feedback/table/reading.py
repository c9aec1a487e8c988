"""What every reader does with rows that it cannot use."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import TypeVar

from response_feedback.observability import Metric, count, logger
from response_feedback.table.values import Item, expired, text

RowT = TypeVar("RowT")

WITHDRAWN = "withdrawn"  # The `signal` of the marker that a withdrawn thumb leaves.

_counted: ContextVar[set[int] | None] = ContextVar("counted", default=None)


@contextmanager
def counting_each_row_once() -> Iterator[None]:
    """For a total over several reads, which can meet the same row again."""
    token = _counted.set(set())
    try:
        yield
    finally:
        _counted.reset(token)


def is_withdrawal(item: Item) -> bool:
    return text(item, "signal") == WITHDRAWN


def decode_live(
    items: Iterable[Item], decode: Callable[[Item], RowT | None], now: datetime
) -> Iterator[RowT]:
    """Skip expired and withdrawn rows, and skip and count those for which `decode` gives None."""
    skipped, seconds = 0, now.timestamp()
    try:
        for item in items:
            if expired(item, seconds) or is_withdrawal(item):
                continue
            row = decode(item)
            if row is None:
                skipped += _is_yet_to_be_counted(item)
            else:
                yield row
    finally:
        if skipped:
            logger.warning("Skipped rows that could not be decoded", rows=skipped)
            count(Metric.SKIPPED_ROWS, skipped)


def _is_yet_to_be_counted(item: Item) -> bool:
    if (counted := _counted.get()) is None:
        return True
    # A session's cost rows are read without their SK.
    row = hash(repr((item["PK"], item["SK"]) if "SK" in item else item))
    is_new = row not in counted
    counted.add(row)
    return is_new
