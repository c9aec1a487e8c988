"""Gather the window's thumbs, from the index and any snapshot, and answer within a time budget."""

import time
from collections.abc import Callable
from datetime import datetime

from response_feedback.deadline import deadline
from response_feedback.errors import SnapshotUnavailable
from response_feedback.rules.fleet.decision import decide
from response_feedback.rules.fleet.decision_models import Decision
from response_feedback.rules.fleet.decision_question import DecisionQuestion
from response_feedback.rules.fleet.dimensions import RatedAnswer
from response_feedback.rules.fleet.models import FleetReport
from response_feedback.rules.fleet.question import Question, Scope, Span
from response_feedback.rules.fleet.report import AnswersInWindow, FromSnapshot, fleet_report
from response_feedback.services.budget import IN_A_REQUEST, UNLIMITED, Budget
from response_feedback.services.live_thumbs import JOINS_AT_ONCE, LiveThumbs
from response_feedback.snapshot.reader import INSTANT, SnapshotReader, Swept, Usable, state_after
from response_feedback.table.table import Table

__all__ = ["IN_A_REQUEST", "JOINS_AT_ONCE", "UNLIMITED", "Budget", "Fleet"]


class Fleet:
    def __init__(
        self,
        table: Table,
        *,
        minimum_n: int,
        budget: Budget = IN_A_REQUEST,
        progress: Callable[[str], None] = lambda _step: None,
        stopwatch: Callable[[], float] = time.monotonic,
        snapshot: SnapshotReader | None = None,
    ) -> None:
        self._table = table
        self._minimum_n = minimum_n
        self._budget = budget
        self._progress = progress
        self._stopwatch = stopwatch
        self._snapshot = snapshot

    def report(self, question: Question) -> FleetReport:
        started, now = self._stopwatch(), self._table.now()
        span, stop_at = question.span(now), started + self._budget.comparing
        gathered, found = self._gather(question, span, now, started)
        return fleet_report(
            question, span, gathered, self._minimum_n, found, lambda: self._stopwatch() <= stop_at
        )

    def decide(self, question: DecisionQuestion) -> Decision:
        now = self._table.now()
        span = question.span(now)
        gathered, found = self._gather(question, span, now, self._stopwatch())
        return decide(question, span, now, gathered, self._minimum_n, found)

    def _gather(
        self, question: Scope, span: Span, now: datetime, started: float
    ) -> tuple[AnswersInWindow, FromSnapshot | None]:
        live = LiveThumbs(self._table, self._progress, self._stopwatch)
        swept = None
        with deadline(self._budget.joining):
            if self._snapshot:
                swept = self._read_both(self._snapshot, live, question, span, now, started)
            else:
                live.read(span.start, span.end, started + self._budget.reading)
            gathered = live.joined(span.end, started + self._budget.joining)
        if swept:
            recent = [RatedAnswer(swept.renamed(thumb), turn) for thumb, turn in gathered.answers]
            gathered = gathered._replace(answers=[*swept.answers, *recent])
        return gathered, swept and swept.found

    def _read_both(
        self,
        snapshot: SnapshotReader,
        live: LiveThumbs,
        question: Scope,
        span: Span,
        now: datetime,
        started: float,
    ) -> Swept:
        """Whatever the snapshot cannot give comes from the index, as far as the time allows."""
        stop_at = started + self._budget.reading
        with deadline(self._budget.finding_snapshot):
            found = snapshot.check(self._table, span, now)
        if not isinstance(found, Usable):
            live.read(span.start, span.end, stop_at)
            return Swept(FromSnapshot(found))

        # A click after the window's end still takes its thumb out of the window.
        until = max(now, span.end) if found.live_from > span.start else span.end
        live.read(found.live_from, until, stop_at)
        try:
            if live.complete_after:
                raise SnapshotUnavailable("Recent thumbs left no time to read the snapshot.")
            with deadline(started + self._budget.reading_snapshot - self._stopwatch()):
                return snapshot.read(found, question, span, [row.thumb for row in live.rows])
        except SnapshotUnavailable as error:
            live.read(span.start, min(span.end, found.live_from - INSTANT), stop_at)
            return Swept(FromSnapshot(state_after(error)))
