"""Divide the thumbs among the incidents, so that each drop is found once and hides no other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from response_feedback.analysis.sql import all_of, between, literal
from response_feedback.incidents.evidence import HOUR, Evidence, during
from response_feedback.incidents.horizons import FOUR_WEEKS, SLOW
from response_feedback.incidents.models import Kind, Slice, Tracked
from response_feedback.incidents.series import OVERALL, TOOLS_FAILED, Series

LOOKS_BACK = SLOW.usual.older * HOUR
# After this, an arm's bad days are in no recent period, and only make its baseline lenient.
KEPT_APART_FOR = SLOW.recent.older * HOUR


class Partition(NamedTuple):
    series: Series  # What its thumbs have in common.
    evidence: Evidence
    told: set[Kind]  # What open incidents already say of these thumbs.
    left_out: list[Slice]  # The series of other incidents, which are still worse than they were.


def bearing_on(evidence: Evidence, incidents: Sequence[Tracked]) -> list[Tracked]:
    def still_bears(one: Tracked) -> bool:
        lasts = one.state == "closed" or one.series.as_series() == OVERALL
        return evidence.now - (one.ended_at or evidence.now) < (
            LOOKS_BACK if lasts else KEPT_APART_FOR
        )

    of_these = (one for one in incidents if evidence.counts in (one.counts, *one.also_in))
    return [one for one in of_these if one.kind != "silence" and still_bears(one)]


def without_the_past(evidence: Evidence, incidents: Sequence[Tracked]) -> Evidence:
    """An ended incident's thumbs go. A closed one is the new normal, so the old normal goes."""
    gone = []
    for one in incidents:
        if one.ended_at:
            when = between("rated_at", one.start, one.ended_at)
            if one.state == "closed":
                when = f"rated_at < {literal(one.opened_at)}"
            gone.append(f"NOT ({evidence.holds(one.series.as_series())} AND {when})")
    return evidence.where(all_of(gone)) if gone else evidence


def partitions(evidence: Evidence, incidents: Sequence[Tracked]) -> Iterator[Partition]:
    """One for each arm that has had an incident, and one for all the rest.

    Were an arm only left out for a while, the mix of the rest would seem to have changed.
    """
    evidence = without_the_past(evidence, incidents)
    by_rank = sorted(incidents, key=lambda one: (one.state == "open", one.state == "closed"))
    latest = {one.series.as_series(): one for one in by_rank}
    # Tool errors would come back as a larger share of the rest, so they rejoin it at once.
    apart = [
        one
        for series, one in latest.items()
        if series != OVERALL and (series != TOOLS_FAILED or _stands(one))
    ]
    apart.sort(key=by_rank.index, reverse=True)

    def partition(series: Series, held: str, others: Sequence[Tracked]) -> Partition:
        told = {
            one.kind
            for one in incidents
            if one.state == "open" and one.series.as_series() in (series, OVERALL)
        }
        rest = leaving_out(evidence, [one.series for one in others])
        left_out = [one.series for one in others if _stands(one)]
        return Partition(series, rest if held == "true" else rest.where(held), told, left_out)

    for place, one in enumerate(apart):
        series = one.series.as_series()
        held = evidence.holds(series)
        if one.is_new and one.state != "closed":  # It has no earlier weeks of its own.
            held = f"({held} OR rated_at < {literal(one.start)} AND {during(FOUR_WEEKS)})"
        also_open = [other for other in apart[place + 1 :] if other.state == "open"]
        yield partition(series, held, apart[:place] + also_open)
    yield partition(OVERALL, "true", apart)


def leaving_out(evidence: Evidence, left_out: Sequence[Slice]) -> Evidence:
    others = [f"NOT {evidence.holds(one.as_series())}" for one in left_out]
    return evidence.where(all_of(others)) if others else evidence


def _stands(incident: Tracked) -> bool:
    return incident.state in ("open", "closed")
