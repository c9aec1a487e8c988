"""Find the series that have surely got worse."""

from datetime import timedelta
from typing import NamedTuple

from response_feedback.analysis.models import Compared, Difference
from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.sums.pairs import Pair, compare
from response_feedback.incidents.evidence import Evidence, during
from response_feedback.incidents.horizons import QUICK, SLOW, HorizonTest, tests_to_run
from response_feedback.incidents.models import Drop
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.series import Series
from response_feedback.incidents.wording import drop_sentence, report_query, start_of_hour

# The full comparison is slow, and never finds a drop of under 3 standard errors.
LEAST_RISE, MOST_COMPARED = 2.5, 30
# Without the same weekdays to go by, a weekend is part of the movement: 4 points at 20%.
BETWEEN_ANY_DAYS = 0.01
GUARD_MARGIN = 0.01  # By which a guardrail's measure must have risen.


class Fallen(NamedTuple):
    test: HorizonTest
    comparison: TwoRates
    gap: Interval


class Screening(NamedTuple):
    checked: set[Series]
    fallen: list[Fallen]  # Each series once, and the clearest first.


def screen(evidence: Evidence, minimum_n: int) -> Screening:
    tests = list(tests_to_run(evidence.tallies, minimum_n))
    risen = sorted((one for one in tests if one.rise > LEAST_RISE), key=lambda one: -one.rise)
    risen = risen[:MOST_COMPARED]
    pairs = [_pair(evidence, test) for test in risen]
    fallen = []
    for test, comparison in zip(risen, compare(evidence.engine, pairs, evidence.rows), strict=True):
        if comparison and comparison.has_enough(minimum_n):
            noise = evidence.noise
            if not test.by_weekday:
                noise = noise._replace(between_days=max(noise.between_days, BETWEEN_ANY_DAYS))
            loosened = noise.added_to(comparison, test.horizon.recent.days, test.usual_days)
            gap = loosened.interval(test.alpha)
            if gap.low > (0 if evidence.counts == "down" else GUARD_MARGIN):
                fallen.append(Fallen(test, comparison, gap))
    clearest: dict[Series, Fallen] = {}
    for one in sorted(fallen, key=clearest_first):
        clearest.setdefault(one.test.series, one)
    return Screening({test.series for test in tests}, list(clearest.values()))


def clearest_first(one: Fallen) -> tuple[bool, float]:
    """A sudden drop also shows in the slow check, which says less about it."""
    return one.test.horizon is SLOW, -round(one.gap.low, 9)


def as_drop(question: WatchQuestion, evidence: Evidence, fallen: Fallen) -> Drop:
    test, comparison, gap = fallen
    own, recent = evidence.holds(test.series), test.horizon.recent
    halfway = (comparison.arm.rate + comparison.reference.rate) / 2
    began = evidence.onset(f"{own} AND {during(max(recent, QUICK.recent))}", halfway)
    since = start_of_hour(began, question.calendar)
    first = evidence.now - timedelta(hours=test.horizon.usual.older)
    drop = Drop(
        hours=recent.older,
        **test.series._asdict(),
        is_new=test.is_new,
        since=since,
        difference=Difference.of(gap),
        recent=Compared.of(comparison.arm),
        earlier=Compared.of(comparison.reference),
        leading_reason=evidence.leading_reason(f"{own} AND {during(recent)}"),
        query=report_query(question, first, since, None if test.is_new else test.series),
    )
    return drop.model_copy(update={"sentence": drop_sentence(drop, question.calendar.zone_name)})


def _pair(evidence: Evidence, test: HorizonTest) -> Pair:
    own = evidence.holds(test.series)
    usual = f"NOT {own}" if test.is_new else own
    return Pair(
        f"({own} AND {during(test.horizon.recent)})",
        f"({usual} AND {during(test.horizon.usual)})",
        within=["weekday"] * test.by_weekday,
    )
