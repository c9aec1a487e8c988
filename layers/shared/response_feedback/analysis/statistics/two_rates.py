"""The one comparison of two arms: like for like, by user, with each user's weight capped.

The report, the decision and the watch differ only in which arms they pass in, and in the error
rate at which they read the interval. See docs/statistics.md.
"""

from collections.abc import Iterable
from typing import NamedTuple

from response_feedback.analysis.statistics.intervals import Interval, mover, wilson

MOST_THUMBS_FROM_ONE_USER = 5  # Beyond this, a user's thumbs share that much weight.
MINIMUM_USERS = 5


class Size(NamedTuple):
    n: int
    users: int


class Side(NamedTuple):
    """One arm, in the strata that both arms have."""

    rate: float
    n: int
    users: int
    effective_n: float  # How many independent thumbs would be as precise.
    effective_users: float

    def interval(self, alpha: float) -> Interval:
        return wilson(self.rate, self.effective_n, self.effective_users, alpha)

    def has_enough(self, minimum_n: int) -> bool:
        return self.n >= minimum_n and self.users >= minimum_users(minimum_n)

    def grown(self, times: float) -> "Side":
        n, users = int(self.n * times), int(self.users * times)
        return Side(self.rate, n, users, self.effective_n * times, self.effective_users * times)


class TwoRates(NamedTuple):
    arm: Side
    reference: Side

    @property
    def value(self) -> float:
        return self.arm.rate - self.reference.rate

    def interval(self, alpha: float) -> Interval:
        return mover(self.arm.interval(alpha), self.reference.interval(alpha))

    def has_enough(self, minimum_n: int) -> bool:
        return all(side.has_enough(minimum_n) for side in self)

    def grown(self, times: Iterable[float]) -> "TwoRates":
        """As it would be with so many times each side's thumbs and users, at the same rates."""
        return TwoRates(*map(Side.grown, self, times))

    @property
    def binomial_variance(self) -> float:
        return sum(side.rate * (1 - side.rate) / side.effective_n for side in self)


def minimum_users(minimum_n: int) -> int:
    return max(min(MINIMUM_USERS, minimum_n), 2)


def design_effect_of(independent: TwoRates, variance: float) -> float:
    """`independent` takes each row for a separate opinion. `variance` is by user."""
    users = max(min(side.effective_users for side in independent), 2)
    binomial = independent.binomial_variance
    return max(variance * users / (users - 1) / binomial, 1) if binomial else 1


def clustered(independent: TwoRates, variance: float) -> TwoRates:
    """Shrink each effective n by the design effect of the difference's variance."""
    design_effect = design_effect_of(independent, variance)

    def shrunk(side: Side) -> Side:
        size = side.effective_n / design_effect
        # Users who all agree show nothing of how alike one user's thumbs are, so assume the worst.
        is_unanimous = side.rate in (0, 1)
        return side._replace(effective_n=min(size, side.effective_users) if is_unanimous else size)

    return TwoRates(*map(shrunk, independent))
