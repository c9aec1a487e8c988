"""The comparison in plain Python, from each user's tally.

tests/analysis/test_comparison.py holds the engine's SQL to this. The simulations use it because a
small comparison takes the engine about thirty times as long.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import chain
from math import fsum, sqrt
from operator import mul
from typing import NamedTuple

from response_feedback.analysis.statistics.two_rates import (
    MOST_THUMBS_FROM_ONE_USER,
    Side,
    TwoRates,
    clustered,
)

ByUser = dict[str, tuple[int, int]]  # Ups and downs.
ByStratum = Mapping[Hashable, ByUser]
_UsersWith = dict[tuple[int, int], list[str]]  # By their ups and downs.


def add_thumb(by_user: ByUser, user: str, *, is_down: bool) -> None:
    ups, downs = by_user.get(user, (0, 0))
    by_user[user] = ups + (not is_down), downs + is_down


class _Cell(NamedTuple):
    """The weighted thumbs of one arm in one stratum."""

    users_with: _UsersWith
    n: float
    rate: float
    effective_n: float  # What the unequal weights leave.


class Raters:
    """One arm's users, grouped so that those with the same tally are worked on together."""

    def __init__(self, strata: ByStratum) -> None:
        self.strata: dict[Hashable, _UsersWith] = {}
        for key, by_user in strata.items():
            users_with: _UsersWith = defaultdict(list)
            for user, tally in by_user.items():
                users_with[tally].append(user)
            if users_with:
                self.strata[key] = users_with


def compare(arm: Raters, reference: Raters) -> TwoRates | None:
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
    independent = TwoRates(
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
    return clustered(independent, variance)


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
