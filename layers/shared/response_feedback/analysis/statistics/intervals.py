"""Intervals for rates, with the user as the unit that varies. See docs/statistics.md."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, floor, log10, sqrt
from typing import Literal, NamedTuple

from response_feedback.analysis.statistics.student_t import critical_t

ALPHA = 0.05
PART_FOR_WORSE = 0.75  # Of the error rate.

Verdict = Literal["worse", "better", "noWorse", "unclear"]


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def quicker_to_show_harm(interval_at: Callable[[float], Interval], alpha: float) -> Interval:
    """A false "no worse" keeps a bad change, while a false "worse" only delays a good one."""
    # An interval spends half of its error rate on each end.
    for_the_low_end = interval_at(2 * alpha * PART_FOR_WORSE)
    return for_the_low_end._replace(high=interval_at(2 * alpha * (1 - PART_FOR_WORSE)).high)


def t_for_users(effective_users: float, alpha: float) -> float:
    return critical_t(alpha, max(round(effective_users) - 1, 1))


def wilson(value: float, effective_n: float, effective_users: float, alpha: float) -> Interval:
    """Wilson's interval with continuity correction, on the effective n, with t for z."""
    weight = t_for_users(effective_users, alpha) ** 2 / effective_n

    def bound(side: int) -> float:
        rate = min(max(value + side / (2 * effective_n), 0.0), 1.0)
        reach = sqrt(weight * rate * (1 - rate) + weight**2 / 4)
        return min(max((rate + weight / 2 + side * reach) / (1 + weight), 0.0), 1.0)

    return Interval(value, bound(-1), bound(1))


@dataclass(frozen=True)
class Share:
    """How often something happened, where one user's answers are more alike than others'.

    A user's jackknife *influence* is how far the rate moves when their answers are left out.
    """

    users: int
    n: int
    hits: float
    squared_sizes: int  # The sum of each user's n, squared.
    squared_influences: float

    @property
    def value(self) -> float:
        return self.hits / self.n

    @property
    def spread(self) -> float:
        return sqrt(self.squared_influences)

    @property
    def effective_users(self) -> float:
        """Kish's count: a few users who rate a lot leave fewer independent opinions than users."""
        return self.n**2 / self.squared_sizes

    @property
    def effective_n(self) -> float:
        variance = self.squared_influences * (self.users - 1) / self.users
        if variance > 1e-15:
            return min(self.n, self.value * (1 - self.value) / variance)
        # Users who all agree show nothing of how alike one user's thumbs are, so assume
        # the worst: each user gave one opinion, however often they repeated it.
        return self.effective_users

    def interval(self, alpha: float = ALPHA) -> Interval:
        if self.users < 2:
            return Interval(self.value, 0.0, 1.0)
        return wilson(self.value, self.effective_n, self.effective_users, alpha)


def raw_difference(
    arm: Share, reference: Share, shared_influence: float, comparisons: int
) -> Interval:
    """Its level is Bonferroni's. `shared_influence` sums the product of each user's two."""
    first, second = arm.interval(ALPHA / comparisons), reference.interval(ALPHA / comparisons)
    is_correlated = abs(shared_influence) > 1e-15
    return mover(
        first, second, shared_influence / (arm.spread * reference.spread) if is_correlated else 0
    )


def mover(first: Interval, second: Interval, correlation: float = 0.0) -> Interval:
    """The interval of a difference, by the method of variance estimates recovery."""

    def combined(first: float, second: float) -> float:
        return sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0.0))

    value = first.value - second.value
    return Interval(
        value,
        value - combined(first.value - first.low, second.high - second.value),
        value + combined(first.high - first.value, second.value - second.low),
    )


def is_within(harm: Interval, margin: float) -> bool:
    """The rule for "no worse", of thumbs, scores and guardrails alike."""
    return harm.high < margin


def verdict(gap: Interval, margin: float) -> Verdict:
    """An arm that is surely worse is called so, even if only by less than the margin."""
    if gap.low > 0:
        return "worse"
    if gap.high < 0:
        return "better"
    return "noWorse" if is_within(gap, margin) else "unclear"


def thumbs_needed(gap: Interval, margin: float, n: int, at_least: int) -> int:
    """Roughly how many more thumbs give a verdict, if the rates hold and both arms grow alike."""
    # An interval narrows with the square root of n, until it clears zero or the margin.
    to_worse = (gap.value - gap.low) / gap.value if gap.value > 0 else None
    to_no_worse = (gap.high - gap.value) / (margin - gap.value) if gap.value < margin else None
    narrowing = min(ratio for ratio in (to_worse, to_no_worse) if ratio is not None)
    return roughly(max(n * (narrowing**2 - 1), at_least, 1))


def roughly(more: float) -> int:
    """Rounded up to two figures."""
    step = 10 ** max(floor(log10(more)) - 1, 0)
    return int(ceil(more / step) * step)
