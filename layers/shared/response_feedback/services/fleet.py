"""Gather the window's thumbs, join those not yet stamped, and report within a time budget."""

import hashlib
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from response_feedback.background import in_background
from response_feedback.deadline import deadline, seconds_left
from response_feedback.errors import TableUnavailable
from response_feedback.observability import degraded
from response_feedback.rules.fair_order import in_fair_order
from response_feedback.rules.fleet.dimensions import RatedAnswer
from response_feedback.rules.fleet.models import FleetReport
from response_feedback.rules.fleet.question import Question
from response_feedback.rules.fleet.report import AnswersInWindow, fleet_report
from response_feedback.rules.thumbs import MessageRef
from response_feedback.rules.turn_facts import Turn
from response_feedback.table.costs import Costs
from response_feedback.table.stamps import StampedThumb, Stamps
from response_feedback.table.table import Table

JOINS_AT_ONCE = 4  # Few, because the index is the host's.
FAILURES_IN_A_ROW = 5  # For each of those. Then the table is in trouble, and is left alone.


class Budget(NamedTuple):
    """Seconds from the start of a report until each step stops."""

    reading: float
    joining: float


IN_A_REQUEST = Budget(reading=17, joining=21)
UNLIMITED = Budget(reading=float("inf"), joining=float("inf"))


class Fleet:
    def __init__(
        self,
        table: Table,
        *,
        minimum_n: int,
        budget: Budget = IN_A_REQUEST,
        progress: Callable[[str], None] = lambda _step: None,
        stopwatch: Callable[[], float] = time.monotonic,
    ) -> None:
        self._now = table.now
        self._stamps = Stamps(table)
        self._costs = Costs(table)
        self._minimum_n = minimum_n
        self._budget = budget
        self._progress = progress
        self._stopwatch = stopwatch

    def report(self, question: Question) -> FleetReport:
        started, span = self._stopwatch(), question.span(self._now())
        with deadline(self._budget.joining):
            rows, complete_after = self._read(
                self._stamps.newest_first(span.start, span.end), started + self._budget.reading
            )
            waiting = [row for row in rows if not row.stamped]
            turns, omitted = self._join(waiting, started + self._budget.joining)
        gathered = AnswersInWindow(
            [
                RatedAnswer(row.thumb, row.turn if row.stamped else turns.get(row.thumb.message))
                for row in rows
            ],
            complete_after,
            sessions_omitted=len(omitted),
            thumbs_omitted=sum(row.thumb.message.session_id in omitted for row in waiting),
        )
        if complete_after:
            degraded("older thumbs in the fleet report", "Its time ran out.")
        return fleet_report(question, span, gathered, self._minimum_n)

    def _read(
        self, newest_first: Iterable[StampedThumb], stop_at: float
    ) -> tuple[list[StampedThumb], datetime | None]:
        rows: list[StampedThumb] = []
        try:
            for row in newest_first:
                rows.append(row)
                if self._stopwatch() > stop_at:
                    break
                self._progress("thumbs read")
            else:
                return rows, None
        except TableUnavailable:
            if seconds_left() or not rows:
                raise
        # Ups come first within one instant, so a part of an instant would favour them.
        cut = rows[-1].thumb.updated_at.astimezone(UTC)
        return [kept for kept in rows if kept.thumb.updated_at > cut], cut

    def _join(
        self, waiting: list[StampedThumb], stop_at: float
    ) -> tuple[dict[MessageRef, Turn | None], set[str]]:
        by_session: dict[str, list[StampedThumb]] = defaultdict(list)
        for row in waiting:
            by_session[row.thumb.message.session_id].append(row)
        # In the order of a hash, so that which sessions are left out says nothing of their thumbs.
        shuffled = sorted(by_session, key=lambda name: hashlib.sha256(name.encode()).digest())
        queue = deque(in_fair_order(shuffled, lambda s: by_session[s][0].thumb.message.user_id))
        turns: dict[MessageRef, Turn | None] = {}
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
                    turns[row.thumb.message] = row.joined(found)
                omitted.remove(session_id)
                self._progress("sessions joined")

        try:
            for worker in [in_background(work) for _ in range(JOINS_AT_ONCE)]:
                worker.result()
        finally:
            queue.clear()  # On Ctrl+C, the workers take no more.
        if omitted:
            degraded("cost rows in the fleet report", (failures or ["Its time ran out."])[0])
        return turns, omitted
