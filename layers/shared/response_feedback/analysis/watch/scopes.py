"""Divide the thumbs among the incidents, so that each drop is found once and hides no other."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from response_feedback.analysis.sql import all_of, between, literal
from response_feedback.analysis.watch.evidence import HOUR, Evidence
from response_feedback.analysis.watch.looks import SLOW
from response_feedback.analysis.watch.models import Tracked
from response_feedback.analysis.watch.series import OVERALL, Series

LOOKS_BACK = SLOW.usual.older * HOUR
# After this, an arm's bad days are in no recent period, and only make its baseline lenient.
KEPT_APART_FOR: timedelta = SLOW.recent.older * HOUR


class Scope(NamedTuple):
    series: Series  # What its thumbs have in common.
    evidence: Evidence
    is_told: bool  # An open incident already says that these got worse.


def bearing_on(evidence: Evidence, incidents: Sequence[Tracked]) -> list[Tracked]:
    def still_bears(one: Tracked) -> bool:
        lasts = one.state == "closed" or one.series.as_series() == OVERALL
        return evidence.now - (one.ended_at or evidence.now) < (
            LOOKS_BACK if lasts else KEPT_APART_FOR
        )

    of_these = (one for one in incidents if one.counts == evidence.counts and one.kind != "silence")
    return list(filter(still_bears, of_these))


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


def scopes(evidence: Evidence, incidents: Sequence[Tracked]) -> Iterator[Scope]:
    """One for each arm that has had an incident, and one for all the rest.

    Were an arm only left out for a while, the mix of the rest would seem to have changed.
    """
    evidence = without_the_past(evidence, incidents)
    latest = {one.series.as_series(): one for one in incidents}
    told = {
        one.series.as_series() for one in incidents if one.state == "open" and one.kind != "mix"
    }
    taken: list[str] = []
    for series, one in reversed(latest.items()):
        if series != OVERALL:
            own = held = evidence.holds(series)
            if one.is_new and one.state != "closed":  # It has no earlier weeks of its own.
                held = f"({own} OR rated_at < {literal(one.start)})"
            is_told = not told.isdisjoint((series, OVERALL))
            yield Scope(series, evidence.where(all_of([held, *taken])), is_told)
            taken.append(f"NOT {own}")
    yield Scope(OVERALL, evidence.where(all_of(taken)) if taken else evidence, OVERALL in told)
