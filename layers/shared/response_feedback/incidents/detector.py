"""One check: from the incidents so far and a loaded window, to the incidents as they are now."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.completeness import Completeness
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import DOWN, Measure
from response_feedback.analysis.sql import literal
from response_feedback.errors import TableUnavailable
from response_feedback.incidents.drops import Screening, screen
from response_feedback.incidents.ending import FEW_THUMBS, has_no_data, recovery
from response_feedback.incidents.evidence import HOUR, Evidence, during
from response_feedback.incidents.horizons import FOUR_WEEKS, QUICK, SLOW
from response_feedback.incidents.models import Tracked, Watched, WatchedStatus, WatchResult
from response_feedback.incidents.opening import diagnose, incident_from
from response_feedback.incidents.partitions import LOOKS_BACK, bearing_on, leaving_out, partitions
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.series import OVERALL, TOOLS_FAILED, Series
from response_feedback.incidents.silence import silence_in
from response_feedback.incidents.wording import start_of_hour

MOST_FOUND_AT_ONCE, MOST_OPEN = 3, 10
# The kinds of drop that an open incident already covers.
_COVERS = {"drop": ("drop", "decline", "mix"), "decline": ("decline", "mix"), "mix": ("mix",)}


class Detection(NamedTuple):
    result: WatchResult  # With no incidents yet.
    incidents: list[Tracked]  # Those that were known, in their order, and then the new ones.


def span_before(now: datetime) -> Span:
    return Span(now - LOOKS_BACK, now, LOOKS_BACK.days)


class Detector:
    def __init__(
        self, question: WatchQuestion, loaded: Loaded, minimum_n: int, hours_ago: int = 0
    ) -> None:
        self._question, self._loaded = question, loaded
        self._now = now = loaded.span.end - hours_ago * HOUR
        thumbs = Evidence.of(loaded.engine, "thumbs", loaded.arms, now, DOWN.name)
        self._evidence = {DOWN.name: thumbs} | {
            one.measure.name: Evidence.of_answers(loaded, one, question.calendar, now)
            for one in loaded.answers.guardrails_by()
        }
        self._tracker = Tracker(question, self._evidence, loaded.completeness, minimum_n)

    def after(self, known: Sequence[Tracked]) -> Detection:
        incidents = self._tracker.after(known)
        series = self._tracker.checked(self._evidence[DOWN.name], incidents)
        guardrails = [self._watched(one, incidents) for one in self._question.guardrails]
        complete = self._loaded.completeness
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

    def _watched(self, measure: Measure, incidents: Sequence[Tracked]) -> Watched:
        evidence = self._evidence.get(measure.name)
        status: WatchedStatus = "tooFew" if evidence else "notTracked"
        if evidence and self._tracker.checked(evidence, incidents):
            status = "checked"
        elif self._loaded.completeness.answers.unread:
            status = "notRead"
        recent = evidence.figures(during(QUICK.recent)).n if evidence else 0
        return Watched(
            measure=measure.name, label=measure.label, status=status, recent_answers=recent
        )


class Tracker:
    """The rules by which incidents open and end. They read nothing but the evidence."""

    def __init__(
        self,
        question: WatchQuestion,
        evidence: Mapping[str, Evidence],
        completeness: Completeness,
        minimum_n: int,
    ) -> None:
        self._question, self._evidence, self._minimum_n = question, evidence, minimum_n
        self._thumbs, self._completeness = evidence[DOWN.name], completeness
        self._now, self._silence = self._thumbs.now, silence_in(self._thumbs.hours(OVERALL))
        self._screenings: dict[str, tuple[Evidence, Screening]] = {}

    def after(self, known: Sequence[Tracked]) -> list[Tracked]:
        incidents = [self._followed(one) if one.state == "open" else one for one in known]
        incidents += self._new_silence(incidents)
        for evidence in self._evidence.values():
            incidents += self._new_in(evidence, incidents)
        return incidents

    def checked(self, evidence: Evidence, incidents: Sequence[Tracked]) -> set[Series]:
        """The series that have enough to be checked."""
        ended = bearing_on(evidence, [one for one in incidents if one.state != "open"])
        each = (self._screen(one.evidence)[1].checked for one in partitions(evidence, ended))
        return set().union(*each) - {TOOLS_FAILED}

    def _screen(self, evidence: Evidence) -> tuple[Evidence, Screening]:
        if evidence.rows not in self._screenings:
            self._screenings[evidence.rows] = evidence, screen(evidence, self._minimum_n)
        return self._screenings[evidence.rows]

    def _followed(self, incident: Tracked) -> Tracked:
        if incident.baseline is None:  # A silence.
            fresh = self._thumbs.figures(f"rated_at > {literal(incident.opened_at)}")
            if fresh.n < FEW_THUMBS:
                return incident
            counted = fresh.model_copy(update={"down_rate": None})
            return incident.ended("recovered", self._now, fresh=counted)
        series, whole = incident.series.as_series(), self._evidence.get(incident.counts)
        if whole is None or not self._can_follow(incident, whole):
            return incident
        evidence = leaving_out(whole, incident.baseline.left_out)
        hours = evidence.hours(series)
        lasted, open_for = map(evidence.age_of, (incident.start, incident.opened_at))
        if found := recovery(
            hours, incident.baseline, lasted=lasted, open_for=open_for, minimum_n=self._minimum_n
        ):
            shown_by = evidence.holds(OVERALL if found.was_withdrawn else series)
            fresh = evidence.figures(f"{shown_by} AND age < {found.hours}")
            return incident.ended(
                "recovered",
                self._now,
                fresh=fresh,
                was_withdrawn=found.was_withdrawn,
                usual_for_fresh=round(found.usual_rate, 4),
            )
        if has_no_data(hours, self._minimum_n):
            return incident.ended("noData", self._now)
        return incident

    def _can_follow(self, incident: Tracked, evidence: Evidence) -> bool:
        """What was not read must pass neither for a recovery nor for a lack of data."""
        complete, series = self._completeness, incident.series.as_series()
        extent = complete.thumbs if evidence.is_of_thumbs else complete.answers
        # Thumbs that could not be given their arms would look like an arm that was withdrawn.
        has_arms = not (evidence.is_of_thumbs and complete.sessions_omitted)
        can_see_it = series == OVERALL or (
            has_arms and series.dimension in self._question.dimensions
        )
        needed_from = max(incident.start, evidence.moment(SLOW.recent.older))
        return can_see_it and extent.covers(needed_from, self._now)

    def _new_silence(self, incidents: Sequence[Tracked]) -> Iterator[Tracked]:
        if silence := self._silence:
            began = self._thumbs.moment(silence.hours)
            earlier = (one for one in incidents if one.kind == "silence")
            if not any(one.state == "open" or one.opened_at > began for one in earlier):
                yield Tracked(
                    kind="silence",
                    start=start_of_hour(began, self._question.calendar),
                    opened_at=self._now,
                    usual_thumbs=silence.usual_thumbs,
                )

    def _new_in(self, evidence: Evidence, incidents: Sequence[Tracked]) -> list[Tracked]:
        """Each one found is set aside, and the rest are screened again."""
        known = bearing_on(evidence, incidents)
        found: list[Tracked] = []
        room = min(MOST_FOUND_AT_ONCE, MOST_OPEN - sum(one.state == "open" for one in incidents))
        while len(found) < room and (new := self._next_in(evidence, [*known, *found])):
            found.append(new)
        return [new for new in found if not any(_is_the_same(new, old) for old in incidents)]

    def _next_in(self, whole: Evidence, known: Sequence[Tracked]) -> Tracked | None:
        still_open = [one for one in known if one.state == "open"]
        mix_is_told = any(one.kind == "mix" for one in still_open)
        told = {(one.series.as_series(), kind) for one in still_open for kind in _COVERS[one.kind]}
        for part in partitions(whole, known):
            evidence, screening = self._screen(part.evidence)
            partition = part._replace(evidence=evidence)
            diagnosis = screening.fallen and diagnose(
                partition, screening.fallen, mix_is_told=mix_is_told
            )
            if diagnosis and (diagnosis.series, diagnosis.kind) not in told:
                calendar = self._question.calendar
                return incident_from(diagnosis, partition, whole, known, calendar, self._minimum_n)
        return None


def _is_the_same(new: Tracked, old: Tracked) -> bool:
    """One fault can show both in the thumbs and in a guardrail's measure."""
    if not (new.cause and old.cause) or new.counts == old.counts:
        return False
    new_cause, old_cause = (Series(one.dimension, one.arm) for one in (new.cause, old.cause))
    same_arm = new_cause.arm and new_cause == old_cause
    same_measure = new.cause.measure and new.cause.measure == old.cause.measure
    return bool(same_arm or same_measure) and new.start < (old.ended_at or new.opened_at)
