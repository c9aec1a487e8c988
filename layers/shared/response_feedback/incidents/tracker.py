"""The rules by which incidents open and end."""

from collections.abc import Iterator, Mapping, Sequence

from response_feedback.analysis.completeness import Completeness
from response_feedback.analysis.measures import DOWN, DURATION, score_of
from response_feedback.analysis.sql import literal
from response_feedback.incidents.drops import Screening, screen
from response_feedback.incidents.echoes import began_with_a_graver_one, has_the_same_cause
from response_feedback.incidents.ending import FEW_THUMBS, has_no_data, recoveries
from response_feedback.incidents.evidence import Evidence
from response_feedback.incidents.horizons import SLOW
from response_feedback.incidents.measures import may_raise_alarm, rank_of
from response_feedback.incidents.models import Tracked
from response_feedback.incidents.opening import diagnose, incident_from
from response_feedback.incidents.partitions import bearing_on, leaving_out, partitions
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.series import OVERALL, TOOLS_FAILED, Series
from response_feedback.incidents.silence import silence_in
from response_feedback.incidents.wording import start_of_hour

MOST_FOUND_AT_ONCE = 3
MOST_OPEN = 10  # Those that raise the alarm have this much room, and the others have as much.
# The kinds of drop that an open incident already covers.
_COVERS = {"drop": ("drop", "decline", "mix"), "decline": ("decline", "mix"), "mix": ("mix",)}


class Tracker:
    """It reads nothing but the evidence."""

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
        for name in sorted(self._evidence, key=rank_of):
            incidents = self._with_those_in(self._evidence[name], incidents)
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
        if not self._can_follow(incident):
            return incident
        if whole is None:  # A score has no evidence once it has stopped, or has a new version.
            return incident.ended("noData", self._now) if score_of(incident.counts) else incident
        evidence = leaving_out(whole, incident.baseline.left_out)
        hours = evidence.hours(series)
        lasted, open_for = map(evidence.age_of, (incident.start, incident.opened_at))
        for found in recoveries(
            hours, incident.baseline, lasted=lasted, open_for=open_for, minimum_n=self._minimum_n
        ):
            if evidence.could_hide_it(incident, found.hours, found.was_withdrawn):
                continue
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

    def _can_follow(self, incident: Tracked) -> bool:
        """What was not read must pass neither for a recovery nor for a lack of data."""
        complete, series = self._completeness, incident.series.as_series()
        is_of_thumbs = incident.counts == DOWN.name
        extent = complete.thumbs if is_of_thumbs else complete.answers
        # Thumbs that could not be given their arms would look like an arm that was withdrawn.
        has_arms = not (is_of_thumbs and complete.sessions_omitted)
        can_see_it = series == OVERALL or (
            has_arms and series.dimension in self._question.dimensions
        )
        needed_from = max(incident.start, self._thumbs.moment(SLOW.recent.older))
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

    def _with_those_in(self, evidence: Evidence, so_far: Sequence[Tracked]) -> list[Tracked]:
        """Each one found is set aside, and the rest are screened again."""
        incidents, known = list(so_far), bearing_on(evidence, so_far)
        raises_alarm = may_raise_alarm(evidence.counts)
        taken = sum(one.state == "open" and one.raises_alarm == raises_alarm for one in so_far)
        for _ in range(min(MOST_FOUND_AT_ONCE, MOST_OPEN - taken)):
            if not (new := self._next_in(evidence, known)):
                break
            old = next((one for one in incidents if self._echoes(new, one, evidence, known)), None)
            if old is None:
                incidents.append(new)
            elif new.counts not in old.also_in:
                noted = old.model_copy(update={"also_in": [*old.also_in, new.counts]})
                incidents[incidents.index(old)] = noted
            known.append(new)
        return incidents

    def _echoes(
        self, new: Tracked, old: Tracked, evidence: Evidence, known: Sequence[Tracked]
    ) -> bool:
        if has_the_same_cause(new, old):
            return True
        if not began_with_a_graver_one(new, old):
            return False
        if old.series.as_series() == OVERALL:
            return True
        # Two measures can give one fault different names. It then goes when the older is set aside.
        left = self._next_in(evidence, [*known, old])
        return not left or left.series != new.series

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
                new = incident_from(diagnosis, partition, whole, known, calendar, self._minimum_n)
                # An arm that always ran just under its agent's threshold can cross it by a hair.
                if not new.took or new.took.recent_ms - new.took.usual_ms >= DURATION.least_rise:
                    return new
        return None
