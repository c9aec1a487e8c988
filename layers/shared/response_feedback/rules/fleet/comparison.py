"""The one comparison of two arms: like for like, by user, with each user's weight capped.

The report, the decision and the watch differ only in which arms they pass in, and in the error
rate at which they read the interval. See docs/statistics.md.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import fsum
from typing import NamedTuple

from response_feedback.rules.fleet.intervals import Interval, mover, wilson
from response_feedback.rules.fleet.strata import ByStratum, ByUser

MOST_THUMBS_FROM_ONE_USER = 5  # Beyond this, a user's thumbs share that much weight.
MINIMUM_USERS = 5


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

    n: float
    rate: float
    effective_n: float  # What the unequal weights leave.


def minimum_users(minimum_n: int) -> int:
    return max(min(MINIMUM_USERS, minimum_n), 2)


def compare(arm: ByStratum[ByUser], reference: ByStratum[ByUser]) -> Comparison | None:
    """The Mantel-Haenszel risk difference. None if the arms share no stratum."""
    shared = [key for key in arm if arm[key] and reference.get(key)]
    if not shared:
        return None
    ours, theirs = [arm[key] for key in shared], [reference[key] for key in shared]
    our_thumbs, their_thumbs = _thumbs_by_user(ours), _thumbs_by_user(theirs)
    # One weight for both arms. A cap in each would bind more often in the larger, and so leave
    # the heavy raters' opinions mostly in the smaller.
    weights = {
        user: min(
            MOST_THUMBS_FROM_ONE_USER / (our_thumbs.get(user, 0) + their_thumbs.get(user, 0)), 1
        )
        for user in our_thumbs.keys() | their_thumbs.keys()
    }
    our_cells = [_weighed(by_user, weights) for by_user in ours]
    their_cells = [_weighed(by_user, weights) for by_user in theirs]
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
    scores: dict[str, float] = defaultdict(float)
    for our_users, their_users, (one, other) in zip(ours, theirs, pairs, strict=True):
        our_part = one.n / (one.n + other.n)
        rate = our_part * one.rate + (1 - our_part) * other.rate
        for by_user, lean in ((our_users, 1 - our_part), (their_users, -our_part)):
            fitted = rate + lean * independent.value
            for_up, for_down = lean * -fitted, lean * (1 - fitted)
            for user, (ups, downs) in by_user.items():
                scores[user] += for_up * ups + for_down * downs
    variance = fsum((weights[user] * score) ** 2 for user, score in scores.items()) / overlap**2
    return _widened(independent, variance)


def _thumbs_by_user(cells: Sequence[ByUser]) -> dict[str, int]:
    thumbs: dict[str, int] = defaultdict(int)
    for by_user in cells:
        for user, (ups, downs) in by_user.items():
            thumbs[user] += ups + downs
    return thumbs


def _weighed(by_user: ByUser, weights: Mapping[str, float]) -> _Cell:
    n = down = squares = 0.0
    for user, (ups, downs) in by_user.items():
        weight = weights[user]
        weighted = weight * (ups + downs)
        n += weighted
        down += weight * downs
        squares += weight * weighted
    return _Cell(n, down / n, n * n / squares)


def _pooled(
    cells: Sequence[_Cell],
    shares: Sequence[float],
    thumbs: Mapping[str, int],
    weights: Mapping[str, float],
) -> Side:
    parts = list(zip(shares, cells, strict=True))
    sizes = [weights[user] * n for user, n in thumbs.items()]
    return Side(
        rate=round(fsum(share * cell.rate for share, cell in parts), 12),
        n=sum(thumbs.values()),
        users=len(thumbs),
        effective_n=1 / fsum(share**2 / cell.effective_n for share, cell in parts),
        effective_users=fsum(sizes) ** 2 / fsum(size * size for size in sizes),  # Kish's count.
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
