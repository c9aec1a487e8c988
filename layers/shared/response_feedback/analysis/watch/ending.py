"""Whether an open incident is over, from its hours since it began. See docs/statistics.md."""

from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

from response_feedback.analysis.statistics.movement import Excess
from response_feedback.analysis.watch.evidence import Hour
from response_feedback.analysis.watch.looks import DAY_HOURS, QUICK, SLOW
from response_feedback.analysis.watch.models import Baseline

GAP_LEFT = 1 / 3
SURELY_Z = 3.5
NORMAL_Z, NORMAL_GAP = 2, 0.03
ARRIVAL_EFFECT = 2  # Thumbs come in bunches, so their count varies more than a Poisson one.
FEW_THUMBS = 5
WAITS_FOR_AN_ARM_HOURS = 7 * DAY_HOURS


class Recovery(NamedTuple):
    hours: int  # Of fresh thumbs that show it.
    was_withdrawn: bool


def recovery(
    hours: Sequence[Hour], baseline: Baseline, lasted: int, minimum_n: int
) -> Recovery | None:
    """It is tried on the last day, the last two, and so on, so that a small series can show it."""
    during = [one for one in hours if one.age <= lasted]
    for length in range(DAY_HOURS, min(lasted, SLOW.recent.older) + 1, DAY_HOURS):
        fresh = [one for one in during if one.age < length]
        before = [one for one in during if one.age >= length and one.is_own]
        own = [one for one in fresh if one.is_own]
        if _is_gone(fresh, baseline):
            if _n(fresh) >= minimum_n and _is_normal(fresh, baseline, length):
                return Recovery(length, was_withdrawn=True)
        elif before and _n(own) >= minimum_n and _is_mended(own, before, baseline, length):
            return Recovery(length, was_withdrawn=False)
    return None


def has_no_data(hours: Sequence[Hour], minimum_n: int) -> bool:
    """While the fleet has thumbs, they may yet show that the series was withdrawn."""
    lately = [one for one in hours if one.age < QUICK.recent.older]
    waits = WAITS_FOR_AN_ARM_HOURS if _n(lately) >= minimum_n else QUICK.recent.older
    return _n(one for one in hours if one.is_own and one.age < waits) < FEW_THUMBS


def _is_mended(
    own: Sequence[Hour], before: Sequence[Hour], baseline: Baseline, length: int
) -> bool:
    fresh, level = _excess(own, baseline.rates), _excess(before, baseline.rates)
    # As if it were still at the incident's level.
    of_fresh = baseline.noise.variance(level.rate, fresh.size, length / DAY_HOURS)
    days_before = max((before[-1].age - length) / DAY_HOURS, 1)
    # Or an incident that was short could never be told from the weeks after it.
    of_level = min(baseline.noise.variance(level.rate, level.size, days_before), of_fresh)
    fall = level.gap - fresh.gap
    return fresh.gap <= GAP_LEFT * level.gap and fall > SURELY_Z * sqrt(of_fresh + of_level)


def _is_gone(fresh: Sequence[Hour], baseline: Baseline) -> bool:
    expected = sum(one.size * baseline.shares[one.weekday] for one in fresh)
    seen = sum(one.size for one in fresh if one.is_own)
    is_sure = expected - seen > SURELY_Z * sqrt(ARRIVAL_EFFECT * expected)
    return seen < baseline.gone_below * expected and is_sure


def _is_normal(fresh: Sequence[Hour], baseline: Baseline, length: int) -> bool:
    fleet = _excess(fresh, baseline.fleet_rates)
    spread = sqrt(baseline.noise.variance(fleet.usual_rate, fleet.size, length / DAY_HOURS))
    return fleet.gap < max(NORMAL_Z * spread, NORMAL_GAP)


def _excess(hours: Sequence[Hour], rates: Sequence[float]) -> Excess:
    return Excess.total(Excess(one.size, one.hits, one.size * rates[one.weekday]) for one in hours)


def _n(hours: Iterable[Hour]) -> int:
    return sum(one.n for one in hours)
