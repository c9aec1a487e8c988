"""One check: from the incidents so far and a loaded window, to the incidents as they are now."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import DOWN, DURATION, Counted, Measure
from response_feedback.analysis.sql import literal
from response_feedback.errors import TableUnavailable
from response_feedback.incidents.evidence import HOUR, Evidence, during
from response_feedback.incidents.horizons import FOUR_WEEKS, QUICK
from response_feedback.incidents.models import Tracked, Watched, WatchedStatus, WatchResult
from response_feedback.incidents.partitions import LOOKS_BACK
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.scores import WatchedScore, watched_scores
from response_feedback.incidents.slowness import is_slow, thresholds_ms
from response_feedback.incidents.tracker import Tracker


class Detection(NamedTuple):
    result: WatchResult  # With no incidents yet.
    incidents: list[Tracked]  # Those that were known, in their order, and then the new ones.


def span_before(now: datetime) -> Span:
    return Span(now - LOOKS_BACK, now, LOOKS_BACK.days)


class Detector:
    def __init__(
        self, question: WatchQuestion, loaded: Loaded, minimum_n: int, hours_ago: int = 0
    ) -> None:
        self._question, self._loaded, self._minimum_n = question, loaded, minimum_n
        self._now = loaded.span.end - hours_ago * HOUR

    def after(self, known: Sequence[Tracked]) -> Detection:
        loaded, complete = self._loaded, self._loaded.completeness
        thumbs = Evidence.of(loaded.engine, "thumbs", loaded.arms, self._now, DOWN.name)
        evidence = {DOWN.name: thumbs} | {
            one.measure.name: self._evidence_of(one, known)
            for one in loaded.answers.guardrails_by()
        }
        scores = watched_scores(loaded, self._question.calendar, self._now, self._minimum_n)
        evidence |= {one.evidence.counts: one.evidence for one in scores if one.evidence}
        tracker = Tracker(self._question, evidence, complete, self._minimum_n)
        incidents = tracker.after(known)
        series = tracker.checked(thumbs, incidents)
        guardrails = [
            self._watched(one, evidence.get(one.name), tracker, incidents)
            for one in self._question.guardrails
        ]
        guardrails += [self._watched_score(one, tracker, incidents) for one in scores]
        has_news = series or incidents or any(one.status == "checked" for one in guardrails)
        if complete.thumbs.unread and not has_news:
            raise TableUnavailable("Too few thumbs could be read in time to check them.")
        ((recent, earlier),) = self._loaded.engine.rows(
            f"SELECT count(*) FILTER (is_recent), count(*) FILTER (NOT is_recent) FROM ("
            f"SELECT rated_at > {literal(self._now - QUICK.recent.older * HOUR)} AS is_recent "
            f"FROM thumbs WHERE rated_at > {literal(self._now - FOUR_WEEKS.older * HOUR)})"
        )
        result = WatchResult(
            checked_at=self._now,
            series=len(series),
            recent_thumbs=recent,
            earlier_thumbs=earlier,
            guardrails=guardrails,
            completeness=complete,
            truncated=bool(complete.thumbs.unread),
            timezone=self._question.calendar.zone_name,
        )
        return Detection(result, incidents)

    def _evidence_of(self, one: Counted, known: Sequence[Tracked]) -> Evidence:
        loaded, calendar = self._loaded, self._question.calendar
        if one.measure is not DURATION:
            return Evidence.of_answers(loaded, one, calendar, self._now)
        thresholds = thresholds_ms(loaded, one, self._now, known)
        slow = one._replace(harm=is_slow(loaded, one, thresholds))
        evidence = Evidence.of_answers(loaded, slow, calendar, self._now)
        return replace(evidence, slow_after_ms=thresholds)

    def _watched_score(
        self, score: WatchedScore, tracker: Tracker, incidents: Sequence[Tracked]
    ) -> Watched:
        watched = self._watched(score.counted.measure, score.evidence, tracker, incidents)
        status = watched.status if watched.status == "notRead" else score.status or watched.status
        return watched.model_copy(update={"status": status, "recent_answers": score.recent_answers})

    def _watched(
        self,
        measure: Measure,
        evidence: Evidence | None,
        tracker: Tracker,
        incidents: Sequence[Tracked],
    ) -> Watched:
        status: WatchedStatus = "tooFew" if evidence else "notTracked"
        if evidence and tracker.checked(evidence, incidents):
            status = "checked"
        elif self._loaded.completeness.answers.unread:
            status = "notRead"
        recent = evidence.figures(during(QUICK.recent)).n if evidence else 0
        return Watched(
            measure=measure.name, label=measure.label, status=status, recent_answers=recent
        )
