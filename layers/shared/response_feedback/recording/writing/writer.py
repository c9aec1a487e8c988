"""Write in background threads, so that an answer waits only so long, whatever the table does."""

import asyncio
import random
import threading
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import NamedTuple

from response_feedback.errors import TableRefused, TableUnavailable
from response_feedback.recording.problems import Problems
from response_feedback.recording.writing import shutdown

# Together under 2 s, which is the most that a hung table can add to an answer.
OPENING_SECONDS, CLOSING_SECONDS = 0.5, 1.3
# After this many waits in vain, no answer waits until some write has landed.
MOST_WAITS_IN_VAIN = 3
# A hung table must not use up the app's threads or its memory. An answer needs two places.
MOST_THREADS, MOST_WAITING = 32, 20_000
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 4
# At shutdown, the queue is given up once no write has landed for this long.
SHUTDOWN_SECONDS = 5

_LATE = "The table did not answer in time. The write may still land."

Write = Future[None]


@dataclass
class _Job:
    task: Callable[[], None]
    is_an_answer: bool  # The loss of any other write is made up for, or its caller is told.
    done: Write = field(default_factory=Future)


class Writer:
    """It tries a write until it lands or is refused. Writes with one key never overlap."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self.forget()
        shutdown.queues.add(self)

    def forget(self) -> None:
        # Its lock is reentrant, because SIGTERM's handler can run while this thread holds it.
        self._changed = threading.Condition(threading.RLock())
        self._waiting: OrderedDict[object, _Job] = OrderedDict()
        self._running: dict[object, _Job] = {}
        self._threads = self._waits_in_vain = 0

    def start(self, key: object, task: Callable[[], None], *, is_an_answer: bool = False) -> Write:
        """The task takes the place of one with its key that has not begun."""
        shutdown.drain_on_sigterm()
        job = _Job(task, is_an_answer)
        with self._changed:
            if replaced := self._waiting.get(key):
                job.done = replaced.done
            elif len(self._waiting) >= MOST_WAITING:
                full = f"{MOST_WAITING} earlier writes are still waiting for the table."
                self._drop(job, TableUnavailable(full))
                return job.done
            self._waiting[key] = job
            rows = len(self._running) + len(self._waiting)
            if key not in self._running and self._threads < min(MOST_THREADS, rows):
                threading.Thread(target=self._work, daemon=True).start()
                self._threads += 1
        return job.done

    def run(self, key: object, task: Callable[[], None]) -> None:
        """Raises `TableUnavailable` unless the write has landed."""
        write = self.start(key, task)
        self.wait(write, OPENING_SECONDS + CLOSING_SECONDS)
        _raise_unless_landed(write)

    def wait(self, write: Write, seconds: float) -> None:
        if self._waits_in_vain < MOST_WAITS_IN_VAIN:
            wait([write], seconds)
            self._waits_in_vain += not write.done()

    async def wait_async(self, write: Write, seconds: float) -> None:
        if self._waits_in_vain < MOST_WAITS_IN_VAIN:
            await pause_for(write, seconds)
            self._waits_in_vain += not write.done()

    def drain(self) -> None:
        with self._changed:
            jobs = [*self._running.values(), *self._waiting.values()]
            self._changed.notify_all()
        pending = {job.done for job in jobs}
        while pending and (landed := wait(pending, SHUTDOWN_SECONDS, FIRST_COMPLETED).done):
            pending -= landed
        if lost := len({job.done for job in jobs if job.is_an_answer} & pending):
            self._problems.lost(lost, TableUnavailable("The table did not answer before shutdown."))

    def _work(self) -> None:
        changed, pause = self._changed, FIRST_PAUSE_SECONDS
        while True:
            with changed:
                if changed is not self._changed:  # The queue was forgotten.
                    return
                key = next((key for key in self._waiting if key not in self._running), None)
                if key is None:
                    self._threads -= 1
                    return
                job = self._running[key] = self._waiting.pop(key)
            error = _failure_of(job.task)
            with changed:
                if changed is not self._changed:
                    return
                del self._running[key]
                if error is None or isinstance(error, TableRefused):
                    self._settle(job, error)
                    pause = FIRST_PAUSE_SECONDS
                    continue
                self._problems.warn_once(f"Writes are being tried again. {error.detail}")
                self._try_again(key, job)
                # A write that lands ends the pause, so the queue empties as the table recovers.
                changed.wait(random.uniform(pause / 2, pause))
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    def _settle(self, job: _Job, error: TableUnavailable | None) -> None:
        self._waits_in_vain = 0
        if error:
            self._drop(job, error)
        else:
            job.done.set_result(None)
            self._changed.notify()

    def _try_again(self, key: object, job: _Job) -> None:
        newer = self._waiting.setdefault(key, job)
        if newer is not job:
            newer.done.add_done_callback(lambda done: _end_as(done, job.done))

    def _drop(self, job: _Job, error: TableUnavailable) -> None:
        if job.is_an_answer:
            self._problems.lost(1, error)
        job.done.set_exception(error)


class Closing(NamedTuple):
    """An answer's closing write. `error` is the app's own, which ours never takes the place of."""

    writer: Writer
    problems: Problems
    write: Write

    def wait(self, error: BaseException | None = None) -> None:
        """An event loop serves other answers too, so it is blocked only where it must be."""
        if not is_in_event_loop() or shutdown.may_stop_at_once():
            self.writer.wait(self.write, CLOSING_SECONDS)
            self._check(error)

    def wait_if_it_could_be_lost(self) -> None:
        if shutdown.may_stop_at_once():
            self.wait(GeneratorExit())

    async def wait_async(self, error: BaseException | None = None) -> None:
        if not is_in_event_loop():  # It runs under another library than asyncio.
            return self.wait_if_it_could_be_lost()
        try:
            await self.writer.wait_async(self.write, CLOSING_SECONDS)
        except asyncio.CancelledError:
            self.wait_if_it_could_be_lost()
            # Some servers cancel every await of a request that has ended. The first one goes on.
            if not isinstance(error, asyncio.CancelledError):
                raise
        else:
            self._check(error)

    def _check(self, error: BaseException | None) -> None:
        if self.problems.is_strict and error is None:
            _raise_unless_landed(self.write)
        elif not self.write.done():
            self.problems.warn("An answer is not recorded yet", TableUnavailable(_LATE))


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


def _raise_unless_landed(write: Write) -> None:
    if not write.done():
        raise TableUnavailable(_LATE)
    write.result()


def _failure_of(task: Callable[[], None]) -> TableUnavailable | None:
    try:
        task()
    except TableUnavailable as error:
        return error
    except Exception as error:  # noqa: BLE001 - The client can be the app's own.
        return TableRefused(f"The write failed ({type(error).__name__}).")
    return None


def _end_as(source: Write, target: Write) -> None:
    if error := source.exception():
        target.set_exception(error)
    else:
        target.set_result(None)
