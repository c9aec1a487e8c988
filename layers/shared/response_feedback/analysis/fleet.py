"""Gather the window's thumbs, from the index and any snapshot, and answer within a time budget."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime

from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.dimensions import RatedAnswer
from response_feedback.analysis.load.budget import IN_A_REQUEST, UNLIMITED, Budget
from response_feedback.analysis.load.live import JOINS_AT_ONCE, LiveThumbs
from response_feedback.analysis.question import Question, Scope, Span
from response_feedback.analysis.report.assemble import AnswersInWindow, FromSnapshot, fleet_report
from response_feedback.analysis.report.models import FleetReport
from response_feedback.analysis.watch.check import LOOKS_BACK
from response_feedback.analysis.watch.models import WatchResult
from response_feedback.analysis.watch.service import check_answers
from response_feedback.deadline import deadline
from response_feedback.errors import SnapshotUnavailable
from response_feedback.snapshot.reader import (
    INSTANT,
    SnapshotReader,
    Swept,
    Usable,
    renamed,
    state_after,
)
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import StoredThumb

__all__ = ["IN_A_REQUEST", "JOINS_AT_ONCE", "UNLIMITED", "Budget", "Fleet"]

# Takes its part from a usable snapshot, given the live thumbs.
_ReadSnapshot = Callable[[SnapshotReader, Usable, Sequence[StoredThumb]], Swept]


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
        gathered, found = self._tallied(question, span, now, started)
        return fleet_report(
            question, span, gathered, self._minimum_n, found, lambda: self._stopwatch() <= stop_at
        )

    def decide(self, question: DecisionQuestion) -> Decision:
        now = self._table.now()
        span = question.span(now)
        gathered, found = self._tallied(question, span, now, self._stopwatch())
        return decide(question, span, now, gathered, self._minimum_n, found)

    def watch(self) -> WatchResult:
        now = self._table.now()
        gathered, _ = self.each_thumb(Span(now - LOOKS_BACK, now, LOOKS_BACK.days))
        result, _ = check_answers(gathered, now, self._minimum_n)
        return result

    def each_thumb(self, span: Span) -> tuple[AnswersInWindow, Callable[[str], str]]:
        """Also what a user's id becomes in those thumbs."""

        def read(snapshot: SnapshotReader, usable: Usable, live: Sequence[StoredThumb]) -> Swept:
            return snapshot.read_each(usable, span, live)

        gathered, swept = self._gather(read, span, self._table.now(), self._stopwatch())
        return gathered, swept.name_of_user if swept else str

    def _tallied(
        self, question: Scope, span: Span, now: datetime, started: float
    ) -> tuple[AnswersInWindow, FromSnapshot | None]:
        def read(snapshot: SnapshotReader, usable: Usable, live: Sequence[StoredThumb]) -> Swept:
            return snapshot.read(usable, question, span, live)

        gathered, swept = self._gather(read, span, now, started)
        return gathered, swept and swept.found

    def _gather(
        self, read: _ReadSnapshot, span: Span, now: datetime, started: float
    ) -> tuple[AnswersInWindow, Swept | None]:
        live = LiveThumbs(self._table, self._progress, self._stopwatch)
        swept = None
        with deadline(self._budget.joining):
            if self._snapshot:
                swept = self._read_both(self._snapshot, live, read, span, now, started)
            else:
                live.read(span.start, span.end, started + self._budget.reading)
            gathered = live.joined(span.end, started + self._budget.joining)
        if swept:
            recent = [
                RatedAnswer(renamed(thumb, swept.name_of_user), turn)
                for thumb, turn in gathered.answers
            ]
            gathered = gathered._replace(answers=[*swept.answers, *recent])
        return gathered, swept

    def _read_both(
        self,
        snapshot: SnapshotReader,
        live: LiveThumbs,
        read: _ReadSnapshot,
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
                return read(snapshot, found, [row.thumb for row in live.rows])
        except SnapshotUnavailable as error:
            live.read(span.start, min(span.end, found.live_from - INSTANT), stop_at)
            return Swept(FromSnapshot(state_after(error)))
