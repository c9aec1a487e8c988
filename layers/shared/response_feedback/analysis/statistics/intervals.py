"""Intervals for rates, with the user as the unit that varies. See docs/statistics.md."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from math import ceil, floor, fsum, log10, sqrt
from typing import Literal, NamedTuple

from response_feedback.analysis.statistics.student_t import critical_t

ALPHA = 0.05

Verdict = Literal["reference", "worse", "better", "noWorse", "unclear"]


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class Tally(NamedTuple):
    """One user's thumbs in one arm."""

    ups: int
    downs: int


def wilson(value: float, effective_n: float, effective_users: float, alpha: float) -> Interval:
    """Wilson's interval with continuity correction, on the effective n, with t for z."""
    weight = critical_t(alpha, max(round(effective_users) - 1, 1)) ** 2 / effective_n

    def bound(side: int) -> float:
        rate = min(max(value + side / (2 * effective_n), 0.0), 1.0)
        reach = sqrt(weight * rate * (1 - rate) + weight**2 / 4)
        return min(max((rate + weight / 2 + side * reach) / (1 + weight), 0.0), 1.0)

    return Interval(value, bound(-1), bound(1))


class Share:
    """How often something happened, where one user's answers are more alike than others'."""

    def __init__(self, users_with: Mapping[tuple[int, int], int]) -> None:
        """`users_with` says how many users have each tally of misses and hits."""
        sizes = [(misses + hits, hits, users) for (misses, hits), users in users_with.items()]
        self.users = sum(users_with.values())
        self.n = sum(size * users for size, _, users in sizes)
        self.hits = sum(hits * users for _, hits, users in sizes)
        self.value = self.hits / self.n
        # Kish's count: a few users who rate a lot leave fewer independent opinions than users.
        self.effective_users = self.n**2 / sum(size**2 * users for size, _, users in sizes)
        self.spread = sqrt(fsum(self.pull(size, hits) ** 2 * users for size, hits, users in sizes))
        variance = self.spread**2 * (self.users - 1) / self.users
        if variance > 1e-15:
            self.effective_n = min(self.n, self.value * (1 - self.value) / variance)
        else:
            # Users who all agree show nothing of how alike one user's thumbs are, so assume
            # the worst: each user gave one opinion, however often they repeated it.
            self.effective_n = self.effective_users

    def pull(self, size: int, hits: int) -> float:
        """The jackknife: how far the rate moves when all of one user's tally is left out."""
        return (hits - self.value * size) / (self.n - size) if self.users > 1 else 0.0

    def interval(self, alpha: float = ALPHA) -> Interval:
        if self.users < 2:
            return Interval(self.value, 0.0, 1.0)
        return wilson(self.value, self.effective_n, self.effective_users, alpha)


class DownRate(Share):
    """Knows who is who, because two arms can share users."""

    def __init__(self, by_user: Mapping[str, tuple[int, int]]) -> None:
        """`by_user` holds each user's `Tally`."""
        super().__init__(Counter(by_user.values()))
        self._by_user = by_user
        self.down = self.hits

    @cached_property
    def pulls(self) -> dict[str, float]:
        return {user: self.pull(up + down, down) for user, (up, down) in self._by_user.items()}


def difference(arm: DownRate, reference: DownRate, comparisons: int) -> Interval:
    """At Bonferroni's level, allowing for shared users."""
    ours, theirs = arm.interval(ALPHA / comparisons), reference.interval(ALPHA / comparisons)
    together = sum(pull * reference.pulls.get(user, 0.0) for user, pull in arm.pulls.items())
    correlation = together / (arm.spread * reference.spread) if abs(together) > 1e-15 else 0.0
    return mover(ours, theirs, correlation)


def mover(ours: Interval, theirs: Interval, correlation: float = 0.0) -> Interval:
    """The interval of a difference, by the method of variance estimates recovery."""

    def combined(first: float, second: float) -> float:
        return sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0.0))

    value = ours.value - theirs.value
    return Interval(
        value,
        value - combined(ours.value - ours.low, theirs.high - theirs.value),
        value + combined(ours.high - ours.value, theirs.value - theirs.low),
    )


def verdict(gap: Interval, margin: float) -> Verdict:
    """An arm that is surely worse is called so, even if only by less than the margin."""
    if gap.low > 0:
        return "worse"
    if gap.high < 0:
        return "better"
    return "noWorse" if gap.high < margin else "unclear"


def thumbs_needed(gap: Interval, margin: float, n: int, at_least: int) -> int:
    """Roughly how many more thumbs give a verdict, if the rates hold and both arms grow alike."""
    # An interval narrows with the square root of n, until it clears zero or the margin.
    to_worse = (gap.value - gap.low) / gap.value if gap.value > 0 else None
    to_no_worse = (gap.high - gap.value) / (margin - gap.value) if gap.value < margin else None
    narrowing = min(ratio for ratio in (to_worse, to_no_worse) if ratio is not None)
    more = max(n * (narrowing**2 - 1), at_least, 1)
    step = 10 ** max(floor(log10(more)) - 1, 0)
    return int(ceil(more / step) * step)
