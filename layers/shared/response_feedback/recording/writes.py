"""Write in a thread, so that the caller waits only so long, whatever the table does."""

import asyncio
import atexit
from collections.abc import Callable
from concurrent.futures import Future, wait

from response_feedback.background import in_background
from response_feedback.errors import TableUnavailable

# Together under 2 s, which is the most that a hung table can add to an answer.
OPENING_SECONDS, CLOSING_SECONDS = 0.5, 1.3
ALL_SECONDS = OPENING_SECONDS + CLOSING_SECONDS
# A hung table must not use up the app's threads.
MOST_AT_ONCE = 256

Write = Future[None]
_under_way: set[Write] = set()


def start(task: Callable[[], None], after: Write | None = None) -> Write:
    if len(_under_way) >= MOST_AT_ONCE:
        raise TableUnavailable(f"{MOST_AT_ONCE} earlier writes are still waiting for the table.")
    write = in_background(_run, task, after)
    _under_way.add(write)
    write.add_done_callback(_under_way.discard)
    return write


def finish(write: Write, within_seconds: float) -> None:
    """A write that takes longer carries on, and may still land."""
    if not wait([write], within_seconds).done:
        raise TableUnavailable("The table did not answer in time. The write may still land.")
    write.result()


def run(task: Callable[[], None]) -> None:
    finish(start(task), ALL_SECONDS)


async def pause_for(write: Write, seconds: float) -> None:
    """`asyncio.wait` leaves the write running if the time is up or the task is cancelled."""
    waiting = asyncio.wrap_future(write)
    try:
        await asyncio.wait([waiting], timeout=seconds)
    finally:
        waiting.add_done_callback(asyncio.Future.exception)  # Or asyncio would log it as unread.


def is_in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _run(task: Callable[[], None], after: Write | None) -> None:
    if after:
        wait([after])
    try:
        task()
    except TableUnavailable:
        raise
    except Exception as error:  # noqa: BLE001 - The client can be the app's own.
        raise TableUnavailable(f"The write failed ({type(error).__name__}).") from None


@atexit.register
def _let_the_last_writes_land() -> None:
    wait(_under_way.copy(), ALL_SECONDS)
