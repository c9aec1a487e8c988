"""Know when the process may stop before a background write has landed, and give it time to land."""

import atexit
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Protocol
from weakref import WeakSet

_LAMBDA_VARIABLE = "AWS_LAMBDA_FUNCTION_NAME"


class Queue(Protocol):
    def drain(self) -> None: ...

    def forget(self) -> None: ...


queues: WeakSet[Queue] = WeakSet()
_was_told_to_stop = False


def may_stop_at_once() -> bool:
    """Lambda freezes its process when it has replied. A server that got SIGTERM is about to end."""
    return _was_told_to_stop or _LAMBDA_VARIABLE in os.environ


@atexit.register
def drain() -> None:
    for queue in list(queues):
        queue.drain()


class _DrainFirst:
    """SIGTERM skips `atexit`, and uvicorn raises it again once its own shutdown is done."""

    def __init__(self, then: Callable[[int, FrameType | None], object] | None) -> None:
        self._then = then

    def __call__(self, number: int, frame: FrameType | None) -> None:
        global _was_told_to_stop
        _was_told_to_stop = True
        drain()
        if self._then:
            self._then(number, frame)
        else:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)


def drain_on_sigterm() -> None:
    """The app's own handler still runs. A server may replace ours, so each answer checks again."""
    theirs = signal.getsignal(signal.SIGTERM)
    if theirs == signal.SIG_DFL or (callable(theirs) and not isinstance(theirs, _DrainFirst)):
        with suppress(ValueError):  # Only the main interpreter's main thread may set a handler.
            signal.signal(signal.SIGTERM, _DrainFirst(theirs if callable(theirs) else None))


def _leave_the_writes_to_the_parent() -> None:
    for queue in list(queues):
        queue.forget()


if hasattr(os, "register_at_fork"):  # Windows cannot fork.
    os.register_at_fork(after_in_child=_leave_the_writes_to_the_parent)
