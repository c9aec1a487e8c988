"""Gather the window's thumbs, join those not yet stamped, and report within a time budget."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import NamedTuple

from response_feedback.observability import degraded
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
        if complete_after or omitted:
            degraded("part of the fleet report", "Its time ran out.")
        return fleet_report(question, span, gathered, self._minimum_n)

    def _read(
        self, newest_first: Iterable[StampedThumb], deadline: float
    ) -> tuple[list[StampedThumb], datetime | None]:
        rows: list[StampedThumb] = []
        for row in newest_first:
            if self._stopwatch() > deadline:
                # Ups come first within one instant, so a part of an instant would favour them.
                cut = row.thumb.updated_at.astimezone(UTC)
                return [kept for kept in rows if kept.thumb.updated_at > cut], cut
            rows.append(row)
            self._progress("thumbs read")
        return rows, None

    def _join(
        self, waiting: list[StampedThumb], deadline: float
    ) -> tuple[dict[MessageRef, Turn | None], set[str]]:
        by_session: dict[str, list[StampedThumb]] = defaultdict(list)
        for row in waiting:
            by_session[row.thumb.message.session_id].append(row)
        # In the order of a hash, so that which sessions are left out says nothing about them.
        sessions = sorted(by_session, key=lambda name: hashlib.sha256(name.encode()).digest())

        def join(session_id: str) -> dict[MessageRef, Turn | None] | None:
            if self._stopwatch() > deadline:
                return None
            found = self._costs.session_turns(session_id)
            return {row.thumb.message: row.joined(found) for row in by_session[session_id]}

        turns: dict[MessageRef, Turn | None] = {}
        omitted: set[str] = set()
        with ThreadPoolExecutor(JOINS_AT_ONCE) as pool:
            for session_id, found in zip(sessions, pool.map(join, sessions), strict=True):
                if found is None:
                    omitted.add(session_id)
                else:
                    turns |= found
                self._progress("sessions joined")
        return turns, omitted
