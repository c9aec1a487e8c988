"""Answer a question about all sessions: load its window, and hand that to its feature."""

import time
from collections.abc import Callable

from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.load.budget import IN_A_REQUEST, Budget
from response_feedback.analysis.load.earlier import Earlier
from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.load.sources import SnapshotSource
from response_feedback.analysis.load.swept import FAILURES
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Window
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.assemble import report_on
from response_feedback.analysis.report.change import change_since
from response_feedback.analysis.report.models import FleetReport
from response_feedback.analysis.report.scores import with_days
from response_feedback.deadline import deadline
from response_feedback.errors import Unavailable
from response_feedback.observability import cause_of, degraded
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

    def report(self, question: Question, *, with_trends: bool = False) -> FleetReport:
        now, stop_at = self._now(), self._stopwatch() + self._budget.comparing
        with self.loader.load(question, question.span(now), now) as loaded:
            report = report_on(
                question, loaded, self.minimum_n, lambda: self._stopwatch() <= stop_at
            )
            if with_trends:
                with deadline(min(self._budget.for_trends, stop_at - self._stopwatch())):
                    return self._with_trends(report, question, loaded)
            return report

    def decide(self, question: DecisionQuestion) -> Decision:
        now = self._now()
        with self.loader.load(question, question.span(now), now) as loaded:
            return decide(question, loaded, now, self.minimum_n)

    def _with_trends(self, report: FleetReport, question: Question, loaded: Loaded) -> FleetReport:
        """The report stands without them, so what fails or comes too late is left out."""
        calendar, (start, end, _) = question.calendar, loaded.span
        try:
            days = calendar.days_of(start, min(end, loaded.relation.now)).each()
            scores = with_days(report.scores, loaded, days, self.minimum_n)
            report = report.model_copy(update={"scores": scores})
            if earlier := Earlier.than(loaded):
                with self.loader.load_earlier(question, loaded, earlier) as before:
                    window = Window.of(earlier.span, calendar)
                    change = change_since(before, window, loaded, self.minimum_n)
                report = report.model_copy(update={"change": change})
        except (Unavailable, *FAILURES) as error:
            degraded("the report's trends", cause_of(error))
        return report
