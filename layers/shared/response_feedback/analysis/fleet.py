"""Answer a question about all sessions: load its window, and hand that to its feature."""

import time
from collections.abc import Callable

from response_feedback.analysis.calendar import INSTANT, Span
from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.load.budget import IN_A_REQUEST, Budget
from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.load.sources import SnapshotSource
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.assemble import report_on
from response_feedback.analysis.report.models import CappedRate, FleetReport
from response_feedback.analysis.report.trend import overall
from response_feedback.table.table import Table


class Fleet:
    def __init__(
        self,
        table: Table,
        *,
        minimum_n: int,
        budget: Budget = IN_A_REQUEST,
        progress: Callable[[str], None] = lambda _step: None,
        stopwatch: Callable[[], float] = time.monotonic,
        snapshot: SnapshotSource | None = None,
    ) -> None:
        self._now = table.now
        self.minimum_n = minimum_n
        self._budget = budget
        self._stopwatch = stopwatch
        self.loader = Loader(table, snapshot, budget, progress, stopwatch)

    def report(self, question: Question) -> FleetReport:
        now, stop_at = self._now(), self._stopwatch() + self._budget.comparing
        with self.loader.load(question, question.span(now), now) as loaded:
            return report_on(question, loaded, self.minimum_n, lambda: self._stopwatch() <= stop_at)

    def rate_before(self, question: Question) -> CappedRate | None:
        """In the window of the same length that ends where this one starts. None if cut short."""
        now = self._now()
        start, end, days = question.span(now)
        before = Span(start - (end - start) - INSTANT, start - INSTANT, days)
        with self.loader.load(question, before, now, thumbs_only=True) as loaded:
            is_unread = loaded.completeness.thumbs.unread
            return None if is_unread else overall(loaded.engine, self.minimum_n)

    def decide(self, question: DecisionQuestion) -> Decision:
        now = self._now()
        with self.loader.load(question, question.span(now), now) as loaded:
            return decide(question, loaded, now, self.minimum_n)
