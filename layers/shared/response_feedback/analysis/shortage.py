"""Say which arm keeps a comparison from a verdict, what it lacks, and whether that can come."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.cautions import is_mostly_left_out
from response_feedback.analysis.models import Compared, Shortage
from response_feedback.analysis.savings import ArmSpend, Spending
from response_feedback.analysis.statistics.intervals import Share, roughly
from response_feedback.analysis.statistics.periods import last_in_use
from response_feedback.analysis.statistics.two_rates import Size, TwoRates, minimum_users

# Where a thumb is worth less than this, more of them from the same people would do little.
MOSTLY_REPEATS = 0.5
# An arm has stopped if so many of its people would have come back by now, at its earlier pace.
MISSED_PEOPLE = 5
LONG_WEEKEND = 4 * DAY  # For so long, all arms can be quiet.
# By these steps, up to about 20 times, one side is grown to see whether it alone could settle it.
_GROWTHS = [1.05**step for step in range(1, 62)]


class Use(NamedTuple):
    """Of one arm."""

    since: datetime
    last_at: datetime  # Its last answer that is known, rated or not.
    people: float

    def has_stopped(self, newest: datetime, now: datetime) -> bool:
        """`newest` is the last answer of any arm."""
        silence, life = now - self.last_at, max(self.last_at - self.since, DAY)
        has_missed = self.people * (silence / life) >= MISSED_PEOPLE
        return has_missed and (newest - self.last_at > DAY or silence > LONG_WEEKEND)


def ended_arms(spending: Spending, raters: Mapping[str, int], *, across_time: bool) -> list[str]:
    """Of the two arms in `raters`, those that were outlasted by another, or replaced."""
    if not raters.keys() <= spending.keys():
        return []
    newest = max(one.last_at for one in spending.values())

    def has_ended(arm: str, other: str) -> bool:
        its = spending[arm]
        use = Use(its.first_at, its.last_at, max(its.effective_users, raters[arm]))
        return use.has_stopped(newest, newest) or (
            across_time and _was_replaced(its, by=spending[other])
        )

    arm, reference = raters
    return [one for one, other in ((arm, reference), (reference, arm)) if has_ended(one, other)]


def _was_replaced(arm: ArmSpend, by: ArmSpend) -> bool:
    """It may still have stragglers."""
    its_last, the_others = (
        last_in_use({day: sum(one.succeeded_on(day).values()) for day in one.by_day})
        for one in (arm, by)
    )
    return arm.first_at < by.first_at and its_last < the_others


def thumbs_for_one_side(
    rates: TwoRates, place: int, gives_a_verdict: Callable[[TwoRates], bool]
) -> int | None:
    """Roughly how many more it needs while the other gets none. None if that would not do."""
    for times in _GROWTHS:
        if gives_a_verdict(rates.grown(times if one == place else 1 for one in range(2))):
            return roughly(max(rates[place].n * (times - 1), 1))
    return None


def shortage(comparison: TwoRates | None, sizes: dict[str, int], minimum_n: int) -> Shortage:
    """`sizes` has all the thumbs of the arm, then of its reference."""
    if comparison is None:
        smaller = min(sizes, key=sizes.__getitem__)
        return Shortage(arm=smaller, of="overlap" if sizes[smaller] else "thumbs")
    sides = dict(zip(sizes, comparison, strict=True))
    arm = next(iter(sizes))
    if is_mostly_left_out(sides[arm].n, sizes[arm]) and sizes[arm] >= minimum_n:
        return Shortage(arm=arm, of="overlap")
    key = min(sides, key=lambda key: sides[key].n)
    if sides[key].n < minimum_n:
        return Shortage(arm=key, of="thumbs")
    key = min(sides, key=lambda key: sides[key].users)
    if sides[key].users < minimum_users(minimum_n):
        return Shortage(arm=key, of="people")
    key = min(sides, key=lambda key: sides[key].effective_n)
    side = sides[key]
    lacks_people = max(side.effective_n, side.users) < MOSTLY_REPEATS * side.n
    return Shortage(arm=key, of="people" if lacks_people else "thumbs")


def as_compared(
    comparison: TwoRates | None, arms: Iterable[Share | Size], minimum_n: int
) -> list[Compared]:
    """Arms that could not be compared show their own sizes, and no rate."""
    if comparison:
        return [
            Compared.of(side, arm.n, has_enough=comparison.has_enough(minimum_n))
            for side, arm in zip(comparison, arms, strict=True)
        ]
    return [Compared(n=arm.n, users=arm.users, down_rate=None) for arm in arms]
