"""Whether an open incident is over, from its hours since it began.

A recovery must surely close two thirds of the gap, and come within 3 points or two standard errors
of the baseline. These thresholds were chosen for the simulations in docs/statistics.md.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from response_feedback.analysis.statistics.movement import Excess
from response_feedback.incidents.evidence import Hour
from response_feedback.incidents.horizons import DAY_HOURS, QUICK, SLOW
from response_feedback.incidents.models import Baseline

GAP_LEFT = 1 / 3
SURELY_Z = 3.5
NORMAL_Z, NORMAL_GAP = 2, 0.03
ARRIVAL_EFFECT = 2  # Thumbs come in bunches, so their count varies more than a Poisson one.
FEW_THUMBS = 5
WAITS_FOR_AN_ARM_HOURS = 7 * DAY_HOURS


class Recovery(NamedTuple):
    hours: int  # Of fresh thumbs that show it.
    was_withdrawn: bool
    usual_rate: float  # On their weekdays.


def recoveries(
    hours: Sequence[Hour], baseline: Baseline, *, lasted: int, open_for: int, minimum_n: int
) -> Iterator[Recovery]:
    """It is tried on the last day, the last two, and so on, so that a small series can show it."""
    during = [one for one in hours if one.age <= lasted]
    for length in range(DAY_HOURS, min(lasted, SLOW.recent.older) + 1, DAY_HOURS):
        fresh = [one for one in during if one.age < length]
        before = [one for one in during if one.age >= length and one.is_own]
        own = [one for one in fresh if one.is_own]
        if _is_gone(fresh, baseline):
            fleet = _excess(fresh, baseline.fleet_rates)
            if _n(fresh) >= minimum_n and _is_normal(fleet, baseline, length):
                yield Recovery(length, True, fleet.usual_rate)
        elif min(_n(own), _n(before)) >= minimum_n and _is_mended(
            own, before, baseline, length, has_opening=length <= open_for
        ):
            yield Recovery(length, False, _excess(own, baseline.rates).usual_rate)


def has_no_data(hours: Sequence[Hour], minimum_n: int) -> bool:
    """While the fleet has thumbs, they may yet show that the series was withdrawn."""
    lately = [one for one in hours if one.age < QUICK.recent.older]
    waits = WAITS_FOR_AN_ARM_HOURS if _n(lately) >= minimum_n else QUICK.recent.older
    return _n(one for one in hours if one.is_own and one.age < waits) < FEW_THUMBS


def _is_mended(
    own: Sequence[Hour], before: Sequence[Hour], baseline: Baseline, length: int, has_opening: bool
) -> bool:
    """`has_opening` says that the hours before hold all the thumbs that opened the incident."""
    fresh, level = _excess(own, baseline.rates), _excess(before, baseline.rates)
    rate = min(level.rate, 0.5)  # As if it were still at the incident's level.
    of_fresh = baseline.noise.variance(rate, fresh.size, length / DAY_HOURS)
    days_before = max((before[-1].age - length) / DAY_HOURS, 1)
    of_level = baseline.noise.variance(rate, level.size, days_before)
    if has_opening:  # Or one that was short could never be told from the weeks after it.
        of_level = min(of_level, of_fresh)
    fall = level.gap - fresh.gap
    has_fallen = fresh.gap <= GAP_LEFT * level.gap and fall > SURELY_Z * sqrt(of_fresh + of_level)
    return has_fallen and _is_normal(fresh, baseline, length)


def _is_gone(fresh: Sequence[Hour], baseline: Baseline) -> bool:
    expected = sum(one.size * baseline.shares[one.weekday] for one in fresh)
    seen = sum(one.size for one in fresh if one.is_own)
    is_sure = expected - seen > SURELY_Z * sqrt(ARRIVAL_EFFECT * expected)
    return seen < baseline.gone_below * expected and is_sure


def _is_normal(fresh: Excess, baseline: Baseline, length: int) -> bool:
    size = 1 / (1 / fresh.size + 1 / baseline.size)
    spread = sqrt(baseline.noise.variance(fresh.usual_rate, size, length / DAY_HOURS))
    return fresh.gap < max(NORMAL_Z * spread, NORMAL_GAP)


def _excess(hours: Sequence[Hour], rates: Sequence[float]) -> Excess:
    return Excess.total(Excess(one.size, one.hits, one.size * rates[one.weekday]) for one in hours)


def _n(hours: Iterable[Hour]) -> int:
    return sum(one.n for one in hours)
