"""The rollouts as an app last saw them. See `choose` in docs/reference/python.md."""

import math
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future, wait
from typing import NamedTuple

from response_feedback.answers.marks import Mark
from response_feedback.background import in_background
from response_feedback.errors import StateUnreadable
from response_feedback.recording.problems import Problems
from response_feedback.settings import STATE_TABLE_VARIABLE
from response_feedback.state.assignment import Assignment
from response_feedback.state.records import Records
from response_feedback.table.keys import ROLLOUTS, STEP_RECORD
from response_feedback.table.table import Table

CACHE_SECONDS = 30  # Also the pause after a read that failed.
USABLE_SECONDS = 600
WAIT_SECONDS = 0.25  # So that it is under 300 ms on a busy machine too.


class _Seen(NamedTuple):
    at: float
    rollouts: Mapping[str, Assignment]


class Reading(NamedTuple):
    began_at: float
    done: Future[None]

    @property
    def seconds_to_wait(self) -> float:
        """However many answers and rollouts wait for it, they share one allowance."""
        return 0 if self.done.done() else max(self.began_at + WAIT_SECONDS - time.monotonic(), 0)


class Chooser:
    """Shared between threads. One read brings every rollout."""

    def __init__(self, state_table: Table, problems: Problems) -> None:
        self._records = Records(state_table, ROLLOUTS) if state_table.name else None
        self._problems, self._now = problems, state_table.now
        self._seen = _Seen(-math.inf, {})
        self._reading: Reading | None = None
        self._lock = threading.Lock()

    def mark_for(self, name: str, user_id: str | None) -> Mark | None:
        if not (reading := self.reading()):
            self._problems.warn_once(
                f"choose always gives control, as there is no state table. "
                f"Set {STATE_TABLE_VARIABLE}, or pass state_table to the Recorder."
            )
            return None
        if seconds := reading.seconds_to_wait:
            wait([reading.done], seconds)
        seen_at, rollouts = self._seen
        rollout = rollouts.get(name) if time.monotonic() - seen_at <= USABLE_SECONDS else None
        return rollout.mark_for(user_id, self._now()) if rollout else None

    def reading(self) -> Reading | None:
        """The latest read, which this begins if one is due."""
        with self._lock:
            now, last = time.monotonic(), self._reading
            if self._records and (last is None or now - last.began_at >= CACHE_SECONDS):
                self._reading = Reading(now, in_background(self._read, self._records, now))
            return self._reading

    def _read(self, records: Records, began_at: float) -> None:
        with self._problems.survived("The rollouts could not be read", may_raise=False):
            rollouts = {}
            for record in (one for one in records.all() if one.name != STEP_RECORD):
                try:
                    rollouts[record.name] = record.read_as(Assignment)
                except StateUnreadable as error:
                    self._problems.warn_once(f"choose gives control. {error.detail}")
            if began_at > self._seen.at:  # A read that hung must not undo a later one.
                self._seen = _Seen(began_at, rollouts)
