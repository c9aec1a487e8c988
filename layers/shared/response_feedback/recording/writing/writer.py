"""Write in background threads, so that an answer waits only so long, whatever the table does."""

import asyncio
import random
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import NamedTuple

from response_feedback.errors import FeedbackError, InvalidInput, TableRefused, TableUnavailable
from response_feedback.recording.problems import Problems, Recorded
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
# A server fills the queue only in a long outage. What fills it quickly is a batch, which can wait.
BATCH_FILLS_IN_SECONDS = BATCH_SECONDS = 60

LATE = "The table did not answer in time. The write may still land."

Write = Future[None]


@dataclass
class _Job:
    key: object
    row: object
    task: Callable[[], None]
    counts_if_lost: bool  # The loss of any other write is made up for, or its caller is told.
    done: Write = field(default_factory=Future)


class Writer:
    """It tries a write until it lands or is refused. Writes to one row never overlap."""

    def __init__(
        self, problems: Problems, of: Recorded = "answer", most_threads: int | None = None
    ) -> None:
        self._problems, self._of, self._most_threads = problems, of, most_threads
        self.forget()
        shutdown.queues.add(self)

    def forget(self) -> None:
        # Its lock is reentrant, because SIGTERM's handler can run while this thread holds it.
        lock = threading.RLock()
        self._changed, self._settled = threading.Condition(lock), threading.Condition(lock)
        self._waiting: OrderedDict[object, _Job] = OrderedDict()
        self._running: dict[object, _Job] = {}  # By their rows.
        self._threads = self._waits_in_vain = 0
        self._settled_at = self._empty_at = 0.0
        self._is_stuck = self._is_a_batch = False

    def start(
        self,
        key: object,
        task: Callable[[], None],
        *,
        row: object = None,
        counts_if_lost: bool = False,
    ) -> Write:
        """The task takes the place of one with its key that has not begun.

        Tasks with one `row` run in turn. With none, the key stands for the row.
        """
        shutdown.drain_on_sigterm()
        job = _Job(key, row or key, task, counts_if_lost)
        with self._changed:
            if not (self._waiting or self._running):
                self._empty_at, self._is_a_batch = time.monotonic(), False
            if replaced := self._waiting.get(key):
                job.done = replaced.done
            elif len(self._waiting) >= MOST_WAITING:
                full = f"{MOST_WAITING} earlier writes are still waiting for the table."
                self._drop(job, TableUnavailable(full))
                return job.done
            self._waiting[key] = job
            rows = len(self._running) + len(self._waiting)
            most_threads = min(self._most_threads or MOST_THREADS, rows)
            if job.row not in self._running and self._threads < most_threads:
                threading.Thread(target=self._work, daemon=True).start()
                self._threads += 1
        return job.done

    def run(self, key: object, task: Callable[[], None]) -> None:
        self.land(self.start(key, task))

    def land(self, write: Write) -> None:
        """Raises `TableUnavailable` unless the write has landed."""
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

    def wait_for_a_place(self) -> None:
        """Half of the places are left for callers who cannot wait, or have waited in vain."""
        with self._settled:
            if len(self._waiting) < MOST_WAITING / 2 or self._is_stuck:
                return
            self._is_a_batch |= time.monotonic() - self._empty_at < BATCH_FILLS_IN_SECONDS
            seconds = BATCH_SECONDS if self._is_a_batch else OPENING_SECONDS
            self._is_stuck = not self._settled.wait(seconds)

    def drain(self) -> None:
        with self._changed:
            jobs = [*self._running.values(), *self._waiting.values()]
            self._changed.notify_all()
        pending, began_at = {job.done for job in jobs}, time.monotonic()
        while pending:
            quiet = time.monotonic() - max(began_at, self._settled_at)
            pending = wait(pending, max(SHUTDOWN_SECONDS - quiet, 0)).not_done
            if quiet >= SHUTDOWN_SECONDS:
                break
        if lost := len({job.done for job in jobs if job.counts_if_lost} & pending):
            cause = TableUnavailable("The table did not answer before shutdown.")
            self._problems.lost(lost, self._of, cause)

    def _work(self) -> None:
        changed, pause = self._changed, FIRST_PAUSE_SECONDS
        while True:
            with changed:
                if changed is not self._changed:  # The queue was forgotten.
                    return
                free = (one for one in self._waiting.values() if one.row not in self._running)
                if (job := next(free, None)) is None:
                    self._threads -= 1
                    return
                self._running[job.row] = self._waiting.pop(job.key)
            error = _failure_of(job.task)
            with changed:
                if changed is not self._changed:
                    return
                del self._running[job.row]
                if error is None or isinstance(error, TableRefused | InvalidInput):
                    self._settle(job, error)
                    pause = FIRST_PAUSE_SECONDS
                    continue
                self._problems.warn_once(f"Writes are being tried again. {error.detail}")
                self._try_again(job)
                # A write that lands ends the pause, so the queue empties as the table recovers.
                changed.wait(random.uniform(pause / 2, pause))
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    def _settle(self, job: _Job, error: FeedbackError | None) -> None:
        self._waits_in_vain, self._is_stuck, self._settled_at = 0, False, time.monotonic()
        self._settled.notify()  # One place is free.
        if error:
            self._drop(job, error)
        else:
            job.done.set_result(None)
            self._changed.notify()

    def _try_again(self, job: _Job) -> None:
        newer = self._waiting.setdefault(job.key, job)
        if newer is not job:
            newer.done.add_done_callback(lambda done: _end_as(done, job.done))

    def _drop(self, job: _Job, error: FeedbackError) -> None:
        if job.counts_if_lost:
            self._problems.lost(1, self._of, error)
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
            self.problems.warn("An answer is not recorded yet", TableUnavailable(LATE))


def once_done(write: Write, others: Sequence[Write]) -> Write:
    """Ends as `write` does, but only when the others have ended too."""
    whole = Write()

    def go_on(_done: object = None) -> None:
        if pending := next((one for one in (*others, write) if not one.done()), None):
            pending.add_done_callback(go_on)
        else:
            _end_as(write, whole)

    go_on()
    return whole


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
        raise TableUnavailable(LATE)
    write.result()


def _failure_of(task: Callable[[], None]) -> FeedbackError | None:
    try:
        task()
    except (TableUnavailable, InvalidInput) as error:
        return error
    except Exception as error:  # noqa: BLE001 - The client can be the app's own.
        return TableRefused(f"The write failed ({type(error).__name__}).")
    return None


def _end_as(source: Write, target: Write) -> None:
    if error := source.exception():
        target.set_exception(error)
    else:
        target.set_result(None)
