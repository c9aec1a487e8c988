"""Read thumbs from the index, and join those not yet stamped, each until a set time."""

import hashlib
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from response_feedback.background import in_background
from response_feedback.deadline import seconds_left
from response_feedback.errors import TableUnavailable
from response_feedback.fair_order import in_fair_order
from response_feedback.observability import degraded
from response_feedback.table.costs import Costs
from response_feedback.table.stamps import RatedAnswer, StampedThumb, Stamps
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import MessageRef

JOINS_AT_ONCE = 4  # Few, because the index is the host's.
FAILURES_IN_A_ROW = 5  # For each of those. Then the table is in trouble, and is left alone.


class RatedAnswers(NamedTuple):
    answers: Sequence[RatedAnswer]
    complete_after: datetime | None = None  # If the time ran out: nothing before this was read.
    sessions_omitted: int = 0  # Whose cost rows could not be read.
    thumbs_omitted: int = 0
    failure: str | None = None  # It says why reading stopped, unless the time ran out.

    @property
    def is_cut_short(self) -> bool:
        return bool(self.complete_after or self.sessions_omitted)


class LiveThumbs:
    """A reader of thumbs. It reads back in time, and can be asked to go further."""

    def __init__(
        self,
        table: Table,
        progress: Callable[[str], None] = lambda _step: None,
        stopwatch: Callable[[], float] = time.monotonic,
        *,
        may_fail: bool = False,
    ) -> None:
        """With `may_fail`, a failed read is cut short, and does not raise."""
        self._may_fail = may_fail
        self.failure: str | None = None
        self._stamps = Stamps(table)
        self._costs = Costs(table)
        self._progress = progress
        self._stopwatch = stopwatch
        self._read_from: datetime | None = None
        self.rows: list[StampedThumb] = []
        self.complete_after: datetime | None = None  # Set once the time has run out.

    def read_back_to(
        self, start: datetime, end: datetime, stop_at: float, ahead_to: datetime | None = None
    ) -> None:
        """From `end`, or from where an earlier call stopped.

        The index has a row at its last click. With `ahead_to`, the read begins there, to find the
        rows that have been clicked again since a click before `end`.
        """
        wanted_until, end = end, ahead_to or end
        end = min(end, self._read_from - timedelta.resolution) if self._read_from else end
        if self.complete_after or start > end:
            return
        self._read_from = start
        # A thumb that is clicked again between two reads could show in both.
        seen = {row.thumb.message for row in self.rows}
        reached = None
        try:
            for row in self._stamps.newest_first(start, end):
                reached = row.thumb.updated_at
                if row.thumb.message not in seen and _was_clicked_by(wanted_until, row):
                    self.rows.append(row)
                if self._stopwatch() > stop_at:
                    break
                self._progress("thumbs read")
            else:
                return
        except TableUnavailable as error:
            if seconds_left() or not self.rows:
                if not self._may_fail:
                    raise
                self.failure = error.detail
        # Ups come first within one instant, so a part of an instant would favour them.
        self.complete_after = cut = (reached or end).astimezone(UTC)
        self.rows = [kept for kept in self.rows if kept.thumb.updated_at > cut]
        degraded("older thumbs in the fleet report", self.failure or "Its time ran out.")

    def joined(self, end: datetime, stop_at: float) -> RatedAnswers:
        """A thumb after `end` only takes an older one's place, and so is not worth a join."""
        waiting = [row for row in self.rows if not row.stamped and _was_clicked_by(end, row)]
        joined, omitted = self._join(waiting, stop_at)
        answers: list[RatedAnswer] = []
        for row in self.rows:
            known = row if row.stamped else joined.get(row.thumb.message)
            answers += known.rated() if known else [RatedAnswer(row.thumb, None)]
        if cut := self.complete_after:  # Before it, only earlier attempts' thumbs would show.
            answers = [one for one in answers if one.thumb.updated_at > cut]
        return RatedAnswers(
            answers,
            self.complete_after,
            sessions_omitted=len(omitted),
            thumbs_omitted=sum(row.thumb.message.session_id in omitted for row in waiting),
            failure=self.failure,
        )

    def _join(
        self, waiting: list[StampedThumb], stop_at: float
    ) -> tuple[dict[MessageRef, StampedThumb], set[str]]:
        by_session: dict[str, list[StampedThumb]] = defaultdict(list)
        for row in waiting:
            by_session[row.thumb.message.session_id].append(row)
        # In the order of a hash, so that which sessions are left out says nothing of their thumbs.
        shuffled = sorted(by_session, key=lambda name: hashlib.sha256(name.encode()).digest())
        queue = deque(in_fair_order(shuffled, lambda s: by_session[s][0].thumb.message.user_id))
        joined: dict[MessageRef, StampedThumb] = {}
        omitted = set(by_session)
        failures: list[str] = []

        def work() -> None:
            in_a_row = 0
            while in_a_row < FAILURES_IN_A_ROW and self._stopwatch() <= stop_at:
                try:
                    session_id = queue.popleft()
                except IndexError:
                    return
                try:
                    found = self._costs.session_turns(session_id)
                except TableUnavailable as error:
                    failures.append(error.detail)
                    in_a_row += 1
                    continue
                in_a_row = 0
                for row in by_session[session_id]:
                    joined[row.thumb.message] = row.restamped(found)
                omitted.remove(session_id)
                self._progress("sessions joined")

        try:
            for worker in [in_background(work) for _ in range(JOINS_AT_ONCE)]:
                worker.result()
        finally:
            queue.clear()  # On Ctrl+C, the workers take no more.
        if omitted:
            degraded("cost rows in the fleet report", (failures or ["Its time ran out."])[0])
        return joined, omitted


def _was_clicked_by(moment: datetime, row: StampedThumb) -> bool:
    return (row.earlier[-1].thumb if row.earlier else row.thumb).updated_at <= moment
