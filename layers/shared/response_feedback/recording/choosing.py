"""The rollouts as an app last saw them. See `choose` in docs/reference/python.md."""

import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, wait
from datetime import datetime
from itertools import count
from typing import NamedTuple

from response_feedback.answers.marks import Labels, Mark
from response_feedback.background import in_background
from response_feedback.errors import StateUnreadable
from response_feedback.recording.problems import Problems
from response_feedback.settings import STATE_TABLE_VARIABLE
from response_feedback.state.assignment import Assignment
from response_feedback.state.records import Records
from response_feedback.table.keys import ROLLOUTS, STEP_RECORD
from response_feedback.table.table import Table

CACHE_SECONDS = 30  # Also the pause after a read that failed.
USABLE_SECONDS = 600  # A kept rollout has no such limit.
WAIT_SECONDS = 0.25  # So that it is under 300 ms on a busy machine too.
START_UP_SECONDS = 2


class _Moment(NamedTuple):
    """The monotonic clock stops while Lambda freezes a process, and the wall clock can be set."""

    monotonic: float
    wall: datetime

    def seconds_since(self, earlier: "_Moment") -> float:
        by_wall = (self.wall - earlier.wall).total_seconds()
        return max(self.monotonic - earlier.monotonic, abs(by_wall))


class _Seen(NamedTuple):
    number: int  # Reads are numbered in the order in which they began.
    began_at: _Moment
    rollouts: Mapping[str, Assignment]


class Reading(NamedTuple):
    began_at: _Moment
    done: Future[None]

    @property
    def seconds_to_wait(self) -> float:
        """However many answers and rollouts wait for it, they share one allowance."""
        if self.done.done():
            return 0
        return max(self.began_at.monotonic + WAIT_SECONDS - time.monotonic(), 0)


class KnownState(NamedTuple):
    rollout: Assignment | None  # This is None if no rollout has the name.
    now: datetime
    age_seconds: float

    @property
    def seconds_usable(self) -> float:
        """How long a side holds if nothing more can be read."""
        rollout, now = self.rollout, self.now
        if not (rollout and rollout.share_at(now)):
            return 0
        if rollout.state == "kept":
            holdout = rollout.holdout_at(now)
            return (holdout.until - now).total_seconds() if holdout else 0
        left = USABLE_SECONDS - self.age_seconds
        lease = rollout.lease_until
        return min(left, (lease - now).total_seconds()) if lease else left


class Chooser:
    """Shared between threads. One read brings every rollout."""

    def __init__(self, state_table: Table, problems: Problems) -> None:
        self._records = Records(state_table, ROLLOUTS) if state_table.name else None
        self._problems, self._wall_clock = problems, state_table.now
        self._numbers = count()
        self._seen: _Seen | None = None
        self._reading: Reading | None = None
        self._warned_during: Reading | None = None
        self._lock = threading.Lock()

    def read_ahead(self) -> Future[None] | None:
        """Reads at start-up, which can wait longer than an answer can.

        The first answer still reads for itself, because a fork would have left this read behind.
        """
        if not self._records:
            return None
        done = self._begin_reading(self._records, self._now()).done
        wait([done], START_UP_SECONDS)
        return done

    def state_of(self, name: str) -> KnownState | None:
        """Gives None if the state is unknown, which means control, and logs that."""
        if not (reading := self.reading()):
            self._problems.warn_once(
                f"choose always gives control, as there is no state table. "
                f"Set {STATE_TABLE_VARIABLE}, or pass state_table to the Recorder."
            )
            return None
        if seconds := reading.seconds_to_wait:
            wait([reading.done], seconds)
        if seen := self._seen:
            rollout, now = seen.rollouts.get(name), self._now()
            age = now.seconds_since(seen.began_at)
            if age <= USABLE_SECONDS or (rollout and rollout.state == "kept"):
                return KnownState(rollout, now.wall, age)
        if self._warned_during is not reading:
            self._warned_during = reading
            cause = StateUnreadable("The state table has failed, or has not answered in time.")
            self._problems.warn(f"choose gives control, as the state of {name} is unknown", cause)
        return None

    def mark_for(
        self,
        state: KnownState | None,
        labels: Labels | None,
        user_id: str | None = None,
        session_id: str | None = None,
    ) -> Mark | None:
        if not (state and (rollout := state.rollout)):
            return None
        mark = rollout.mark_for(user_id, state.now, labels, session_id=session_id)
        if mark and mark.arm == "untested":
            self._problems.warn_once(
                f"choose gives control, as run {mark.run} of {mark.name} tested "
                f"{', '.join(rollout.labels)} and not {mark.label}. Start a new run to test it."
            )
        return mark

    def reading(self) -> Reading | None:
        """The latest read, which this begins if one is due."""
        with self._lock:
            now, last = self._now(), self._reading
            if self._records and (not last or now.seconds_since(last.began_at) >= CACHE_SECONDS):
                self._reading = self._begin_reading(self._records, now)
            return self._reading

    def _now(self) -> _Moment:
        return _Moment(time.monotonic(), self._wall_clock())

    def _begin_reading(self, records: Records, now: _Moment) -> Reading:
        return Reading(now, in_background(self._read, records, next(self._numbers), now))

    def _read(self, records: Records, number: int, began_at: _Moment) -> None:
        with self._problems.survived("The rollouts could not be read", may_raise=False):
            rollouts = {}
            for record in (one for one in records.all() if one.name != STEP_RECORD):
                try:
                    rollouts[record.name] = record.read_as(Assignment)
                except StateUnreadable as error:
                    self._problems.warn_once(f"choose gives control. {error.detail}")
            with self._lock:
                # A read that hung must not undo a later one.
                if not self._seen or number > self._seen.number:
                    self._seen = _Seen(number, began_at, rollouts)
