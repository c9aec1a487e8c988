"""The one comparison of two arms: like for like, by user, with each user's weight capped.

The report, the decision and the watch differ only in which arms they pass in, and in the error
rate at which they read the interval. See docs/statistics.md.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from math import fsum, sqrt
from operator import mul
from typing import NamedTuple

from response_feedback.analysis.statistics.intervals import Interval, mover, wilson
from response_feedback.analysis.strata import ByStratum, ByUser

MOST_THUMBS_FROM_ONE_USER = 5  # Beyond this, a user's thumbs share that much weight.
MINIMUM_USERS = 5

_UsersWith = dict[tuple[int, int], list[str]]  # By their ups and downs.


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


class Comparison(NamedTuple):
    arm: Side
    reference: Side

    @property
    def value(self) -> float:
        return self.arm.rate - self.reference.rate

    def interval(self, alpha: float) -> Interval:
        return mover(self.arm.interval(alpha), self.reference.interval(alpha))

    def has_enough(self, minimum_n: int) -> bool:
        return all(side.has_enough(minimum_n) for side in self)

    def grown(self, times: float) -> "Comparison":
        """As it would be with that many times the thumbs and the users, at the same rates."""
        return Comparison(self.arm.grown(times), self.reference.grown(times))


class _Cell(NamedTuple):
    """The weighted thumbs of one arm in one stratum."""

    users_with: _UsersWith
    n: float
    rate: float
    effective_n: float  # What the unequal weights leave.


def minimum_users(minimum_n: int) -> int:
    return max(min(MINIMUM_USERS, minimum_n), 2)


class Raters:
    """One arm's users, grouped so that those with the same tally are worked on together."""

    def __init__(self, strata: ByStratum[ByUser]) -> None:
        self.strata: ByStratum[_UsersWith] = {}
        for key, by_user in strata.items():
            users_with: _UsersWith = defaultdict(list)
            for user, tally in by_user.items():
                users_with[tally].append(user)
            if users_with:
                self.strata[key] = users_with


def compare(arm: Raters, reference: Raters) -> Comparison | None:
    """The Mantel-Haenszel risk difference. None if the arms share no stratum."""
    shared = [key for key in arm.strata if key in reference.strata]
    if not shared:
        return None
    ours, theirs = ([one.strata[key] for key in shared] for one in (arm, reference))
    our_thumbs, their_thumbs = _thumbs_by_user(ours), _thumbs_by_user(theirs)
    weights = _weights(our_thumbs, their_thumbs)
    our_cells = [_weighed(users_with, weights) for users_with in ours]
    their_cells = [_weighed(users_with, weights) for users_with in theirs]
    pairs = list(zip(our_cells, their_cells, strict=True))
    overlaps = [one.n * other.n / (one.n + other.n) for one, other in pairs]
    overlap = fsum(overlaps)
    shares = [part / overlap for part in overlaps]
    independent = Comparison(
        _pooled(our_cells, shares, our_thumbs, weights),
        _pooled(their_cells, shares, their_thumbs, weights),
    )

    # The difference is also the arm's coefficient in a regression with a term for each stratum.
    # Its variance is that regression's, clustered by user.
    scores = dict.fromkeys(weights, 0.0)
    for one, other in pairs:
        our_part = one.n / (one.n + other.n)
        rate = our_part * one.rate + (1 - our_part) * other.rate
        # A stratum's rate is fitted to its own users, so that a few look too much alike.
        people = sum(len(users) for cell in (one, other) for users in cell.users_with.values())
        correction = sqrt(people / (people - 1))
        for cell, lean in ((one, 1 - our_part), (other, -our_part)):
            fitted = rate + lean * independent.value
            for (ups, downs), users in cell.users_with.items():
                score = correction * lean * (downs - fitted * (ups + downs))
                for user in users:
                    scores[user] += score
    variance = _sum_of_squares(list(map(mul, weights.values(), scores.values()))) / overlap**2
    return _widened(independent, variance)


def _thumbs_by_user(cells: Sequence[_UsersWith]) -> Counter[str]:
    once_a_thumb = (users * sum(tally) for cell in cells for tally, users in cell.items())
    return Counter(chain.from_iterable(once_a_thumb))


def _weights(ours: Counter[str], theirs: Counter[str]) -> dict[str, float]:
    """One weight for both arms.

    A cap in each would bind more often in the larger, and so leave the heavy raters' opinions
    mostly in the smaller.
    """
    in_both = {user: ours[user] + theirs[user] for user in ours.keys() & theirs.keys()}
    most, given = MOST_THUMBS_FROM_ONE_USER, {**ours, **theirs, **in_both}
    return {user: most / n if n > most else 1 for user, n in given.items()}


def _weighed(users_with: _UsersWith, weights: Mapping[str, float]) -> _Cell:
    n = down = squares = 0.0
    for (ups, downs), users in users_with.items():
        each = list(map(weights.__getitem__, users))
        weight = sum(each)
        n += weight * (ups + downs)
        down += weight * downs
        squares += _sum_of_squares(each) * (ups + downs)
    return _Cell(users_with, n, down / n, n * n / squares)


def _sum_of_squares(values: Sequence[float]) -> float:
    return float(sum(map(mul, values, values)))


def _pooled(
    cells: Sequence[_Cell],
    shares: Sequence[float],
    thumbs: Mapping[str, int],
    weights: Mapping[str, float],
) -> Side:
    parts = list(zip(shares, cells, strict=True))
    sizes = list(map(mul, map(weights.__getitem__, thumbs), thumbs.values()))
    return Side(
        rate=round(fsum(share * cell.rate for share, cell in parts), 12),
        n=sum(thumbs.values()),
        users=len(thumbs),
        effective_n=1 / fsum(share**2 / cell.effective_n for share, cell in parts),
        effective_users=sum(sizes) ** 2 / _sum_of_squares(sizes),  # Kish's count.
    )


def _widened(independent: Comparison, variance: float) -> Comparison:
    """Shrink each effective n by the design effect, and never let it grow."""
    users = max(min(side.effective_users for side in independent), 2)
    binomial = sum(side.rate * (1 - side.rate) / side.effective_n for side in independent)
    design_effect = max(variance * users / (users - 1) / binomial, 1) if binomial else 1

    def shrunk(side: Side) -> Side:
        size = side.effective_n / design_effect
        # Users who all agree show nothing of how alike one user's thumbs are, so assume the worst.
        is_unanimous = side.rate in (0, 1)
        return side._replace(effective_n=min(size, side.effective_users) if is_unanimous else size)

    return Comparison(*map(shrunk, independent))
