"""How a process sets its garbage collector when it starts."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting_garbage() -> Iterator[None]:
    """Nearly all that a start makes is kept, so searching it for garbage is wasted time."""
    gc.disable()
    try:
        yield
    finally:
        # This moves it all to the oldest generation. Otherwise the first request would search it.
        gc.freeze()
        gc.unfreeze()
        gc.enable()


def collect_garbage_rarely() -> None:
    """Many rows become so many objects that the default would spend much of the CPU on them."""
    gc.set_threshold(200_000)
