"""One thread for what the app's own threads cannot do, such as closing an abandoned answer."""

import gc
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

Task = Callable[[], object]

EVERY_SECONDS = 0.5

_checks: set[Task] = set()
_errands: SimpleQueue[Task] = SimpleQueue()  # It is the one queue that a finalizer may use.
_thread: threading.Thread | None = None
_collecting_thread: int | None = None


def start() -> None:
    global _thread
    if not (_thread and _thread.is_alive()):  # A thread does not outlive a fork.
        _thread = threading.Thread(target=_go_round, daemon=True)
        _thread.start()


def add(check: Task) -> None:
    _checks.add(check)


def remove(check: Task) -> None:
    _checks.discard(check)


def soon(task: Task) -> None:
    _errands.put(task)


def took_over(task: Task) -> bool:
    """The garbage collector closes a generator amid any code, whose locks the task could need."""
    if _collecting_thread != threading.get_ident():
        return False
    soon(task)
    return True


def _go_round() -> None:
    checked_at = time.monotonic()
    while True:
        with suppress(Empty):
            _errands.get(timeout=EVERY_SECONDS)()
        if time.monotonic() - checked_at >= EVERY_SECONDS:
            checked_at = time.monotonic()
            for check in _checks.copy():
                check()


def _note_collection(phase: str, _about: object) -> None:
    global _collecting_thread
    _collecting_thread = threading.get_ident() if phase == "start" else None


gc.callbacks.append(_note_collection)
