"""One deadline for a request or a run, which every call made under it obeys."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ends_at = ContextVar("ends_at", default=math.inf)


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """An inner deadline can bring the end forward, but never put it off."""
    token = _ends_at.set(min(_ends_at.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _ends_at.reset(token)


def seconds_left(at_most: float = math.inf) -> float:
    return max(min(_ends_at.get() - time.monotonic(), at_most), 0)
