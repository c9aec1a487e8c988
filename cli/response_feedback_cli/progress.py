"""Running counts on standard error: one live line in a terminal, an occasional line in a log."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from logging import LogRecord
from typing import Protocol

from response_feedback.observability import logger
from response_feedback.table.reading import counting_each_row_once

Progress = Callable[[str], None]


class Counting(Protocol):
    def __call__(self, step: str, amount: float = 1, /) -> None: ...


@contextmanager
def showing_progress() -> Iterator[Counting]:
    steps: dict[str, float] = {}
    live = sys.stderr.isatty()
    shown_at = time.monotonic()

    def show(end: str) -> None:
        line = ", ".join(f"{step}: {times:,.0f}" for step, times in steps.items())
        print(line, end=end, file=sys.stderr, flush=True)

    def advance(step: str, amount: float = 1) -> None:
        nonlocal shown_at
        is_new = step not in steps
        steps[step] = steps.get(step, 0) + amount
        if (live and is_new) or time.monotonic() - shown_at > (0.1 if live else 5):
            show("\r" if live else "\n")
            shown_at = time.monotonic()

    with _warning_in_plain_words(), counting_each_row_once():
        try:
            yield advance
        finally:
            if live:
                print("\033[K", end="", file=sys.stderr)
    if steps:
        show("\n")


@contextmanager
def _warning_in_plain_words() -> Iterator[None]:
    """The layer logs JSON, for CloudWatch. A person gets one line for each matter, at the end."""
    rows: Counter[str] = Counter()

    def take(record: LogRecord) -> bool:
        fields = vars(record)
        message = record.getMessage()
        if "missing" in fields:
            message = f"Could not read {fields['missing']}. {fields['cause']}"
        rows[message] += fields.get("rows", 0)
        return False

    logger.addFilter(take)
    try:
        yield
    finally:
        logger.removeFilter(take)
        for message, total in rows.items():
            print(f"{message}: {total:,}." if total else message, file=sys.stderr)
