"""Whether thumbs have stopped altogether, in hours that usually have plenty."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from response_feedback.incidents.evidence import Hour
from response_feedback.incidents.horizons import DAY_HOURS, QUICK

PLENTY = 40
LEAST_HOURS = 3  # So that a rush which is an hour late is no silence.
WEEK_HOURS = 7 * DAY_HOURS
WEEKS = 4


class Silence(NamedTuple):
    hours: int
    usual_thumbs: int


def silence_in(hours: Sequence[Hour]) -> Silence | None:
    """`hours` has the newest first. The same hours of earlier weeks say what is usual."""
    if not hours or hours[0].age < LEAST_HOURS:
        return None
    silent, oldest = hours[0].age, hours[-1].age
    # The first of the silent hours, because the earlier weeks of later ones may be silent too.
    first = range(max(silent - QUICK.recent.older, 0), silent)
    earlier = [
        sum(one.n for one in hours if one.age - back in first)
        for back in range(WEEK_HOURS, (WEEKS + 1) * WEEK_HOURS, WEEK_HOURS)
        if first.start + back <= oldest
    ]
    usual = median_low(earlier) if earlier else 0
    return Silence(silent, usual) if usual >= PLENTY else None
