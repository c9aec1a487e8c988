"""Overlap independent calls, and stop waiting for a read that hangs."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def in_background(task: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    """In a daemon thread. A pool's threads would hold up Ctrl+C until their calls end."""
    future: Future[T] = Future()
    context = copy_context()  # Carries the deadline, and the request id for log lines.

    def run() -> None:
        try:
            future.set_result(context.run(task, *args, **kwargs))
        except BaseException as error:  # noqa: BLE001 - Raised again by result().
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
