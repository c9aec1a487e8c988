"""Find the series that have surely got worse."""

from datetime import timedelta
from typing import NamedTuple

from response_feedback.analysis.models import Compared, Difference
from response_feedback.analysis.statistics.comparison import Comparison
from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.analysis.sums.pairs import Pair, compare
from response_feedback.analysis.watch.evidence import Evidence, during
from response_feedback.analysis.watch.looks import QUICK, SLOW, Look, looks_to_take
from response_feedback.analysis.watch.models import Drop
from response_feedback.analysis.watch.question import WatchQuestion
from response_feedback.analysis.watch.series import Series
from response_feedback.analysis.watch.wording import drop_sentence, report_query, start_of_hour

# The full comparison is slow, and never finds a drop of under 3 standard errors.
LEAST_RISE, MOST_COMPARED = 2.5, 30
# Without the same weekdays to go by, a weekend is part of the movement: 4 points at 20%.
BETWEEN_ANY_DAYS = 0.01
GUARD_MARGIN = 0.01  # By which a guardrail's measure must have risen.


class Fallen(NamedTuple):
    look: Look
    comparison: Comparison
    gap: Interval


class Looked(NamedTuple):
    checked: set[Series]
    fallen: list[Fallen]  # Each series once, and the clearest first.


def look_at(evidence: Evidence, minimum_n: int) -> Looked:
    looks = list(looks_to_take(evidence.tallies, minimum_n))
    risen = sorted((one for one in looks if one.rise > LEAST_RISE), key=lambda one: -one.rise)
    risen = risen[:MOST_COMPARED]
    pairs = [_pair(evidence, look) for look in risen]
    fallen = []
    for look, comparison in zip(risen, compare(evidence.engine, pairs, evidence.rows), strict=True):
        if comparison and comparison.has_enough(minimum_n):
            noise = evidence.noise
            if not look.by_weekday:
                noise = noise._replace(between_days=max(noise.between_days, BETWEEN_ANY_DAYS))
            loosened = noise.added_to(comparison, look.horizon.recent.days, look.usual_days)
            gap = loosened.interval(look.alpha)
            if gap.low > (0 if evidence.counts == "down" else GUARD_MARGIN):
                fallen.append(Fallen(look, comparison, gap))
    clearest: dict[Series, Fallen] = {}
    for one in sorted(fallen, key=clearest_first):
        clearest.setdefault(one.look.series, one)
    return Looked({look.series for look in looks}, list(clearest.values()))


def clearest_first(one: Fallen) -> tuple[bool, float]:
    """A sudden drop also shows in the slow check, which says less about it."""
    return one.look.horizon is SLOW, -round(one.gap.low, 9)


def as_drop(question: WatchQuestion, evidence: Evidence, fallen: Fallen) -> Drop:
    look, comparison, gap = fallen
    own, recent = evidence.holds(look.series), look.horizon.recent
    halfway = (comparison.arm.rate + comparison.reference.rate) / 2
    began = evidence.onset(f"{own} AND {during(max(recent, QUICK.recent))}", halfway)
    since = start_of_hour(began, question.calendar)
    first = evidence.now - timedelta(hours=look.horizon.usual.older)
    drop = Drop(
        hours=recent.older,
        **look.series._asdict(),
        is_new=look.is_new,
        since=since,
        difference=Difference.of(gap),
        recent=Compared.of(comparison.arm),
        earlier=Compared.of(comparison.reference),
        leading_reason=evidence.leading_reason(f"{own} AND {during(recent)}"),
        query=report_query(question, first, since, None if look.is_new else look.series),
    )
    return drop.model_copy(update={"sentence": drop_sentence(drop, question.calendar.zone_name)})


def _pair(evidence: Evidence, look: Look) -> Pair:
    own = evidence.holds(look.series)
    usual = f"NOT {own}" if look.is_new else own
    return Pair(
        f"({own} AND {during(look.horizon.recent)})",
        f"({usual} AND {during(look.horizon.usual)})",
        within=["weekday"] * look.by_weekday,
    )
