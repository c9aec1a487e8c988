"""Find the series that have surely got worse."""

from typing import NamedTuple

from response_feedback.analysis.measures import DOWN, DURATION
from response_feedback.analysis.statistics.guardrails import least_design_effect
from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.sums.pairs import Pair
from response_feedback.incidents.evidence import Evidence, during
from response_feedback.incidents.horizons import SLOW, Horizon, HorizonTest, horizon_tests
from response_feedback.incidents.measures import counted_as
from response_feedback.incidents.series import Series
from response_feedback.incidents.slowness import SLOWEST_SHARE

# The full comparison is slow, and never finds a drop of under 3 standard errors.
LEAST_RISE, MOST_COMPARED = 2.5, 30
# Without the same weekdays to go by, a weekend is part of the movement: 4 points at 20%.
BETWEEN_ANY_DAYS = 0.01
GUARD_MARGIN = 0.01  # By which a guardrail's measure must have risen, or a score fallen.
# Within hours it must have risen by this, which allows for ordinary movement and short blips.
SHORT_MARGIN = 0.05


class Fallen(NamedTuple):
    test: HorizonTest
    rates: TwoRates
    gap: Interval


class Screening(NamedTuple):
    checked: set[Series]
    fallen: list[Fallen]  # Each series once, and the clearest first.


def screen(evidence: Evidence, minimum_n: int) -> Screening:
    tests = list(horizon_tests(evidence.tallies, minimum_n, evidence.horizons))
    risen = sorted((one for one in tests if one.rise > LEAST_RISE), key=lambda one: -one.rise)
    risen = risen[:MOST_COMPARED]
    pairs = [_pair(evidence, test) for test in risen]
    fallen = []
    estimates = evidence.compare(pairs)
    for test, rates in zip(risen, estimates, strict=True):
        if rates and rates.has_enough(minimum_n) and (gap := _sure_rise(evidence, test, rates)):
            fallen.append(Fallen(test, rates, gap))
    clearest: dict[Series, Fallen] = {}
    for one in sorted(fallen, key=clearest_first):
        clearest.setdefault(one.test.series, one)
    return Screening({test.series for test in tests}, list(clearest.values()))


def margin_of(counts: str, horizon: Horizon) -> float:
    """A rate must surely have risen by more than this."""
    if counts == DURATION.name:
        return SLOWEST_SHARE
    if counts == DOWN.name:
        return 0
    return SHORT_MARGIN if horizon.is_short else GUARD_MARGIN


def _sure_rise(evidence: Evidence, test: HorizonTest, rates: TwoRates) -> Interval | None:
    if rates.arm.rate < counted_as(evidence.counts).least_ratio * rates.reference.rate:
        return None
    if not evidence.is_of_thumbs and rates.reference.rate == 0:
        # Thumbs that all agree count once for each user, but weeks with no failure are usual.
        usual = rates.reference._replace(effective_n=rates.reference.n)
        effective_n = usual.n / least_design_effect(usual)
        rates = rates._replace(reference=usual._replace(effective_n=effective_n))
    if not test.horizon.is_short:
        noise = evidence.noise
        if not test.by_weekday:
            noise = noise._replace(between_days=max(noise.between_days, BETWEEN_ANY_DAYS))
        rates = noise.added_to(rates, test.horizon.recent.days, test.usual_days)
    gap = rates.interval(test.alpha / evidence.one_of)
    if (beyond := gap.low - margin_of(evidence.counts, test.horizon)) <= 0:
        return None
    # It must stand even if all that is overdue turns out to be flawless.
    pair = _pair(evidence, test)
    return gap if beyond > rates.arm.rate * evidence.overdue(pair.arm, pair.reference) else None


def clearest_first(one: Fallen) -> tuple[bool, float]:
    """A sudden drop also shows in the slow check, which says less about it."""
    return one.test.horizon is SLOW, -round(one.gap.low, 9)


def _pair(evidence: Evidence, test: HorizonTest) -> Pair:
    own = evidence.holds(test.series)
    usual = f"NOT {own}" if test.is_new else own
    return Pair(
        f"({own} AND {during(test.horizon.recent)})",
        f"({usual} AND {during(test.horizon.usual)})",
        within=["weekday"] * test.by_weekday,
    )
