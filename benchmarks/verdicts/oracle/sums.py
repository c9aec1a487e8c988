"""The sums behind a rate, a comparison of two arms, and a saving."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from benchmarks.raters import Flags, Floats, Ints
from benchmarks.verdicts.answers import FAILED, TICKS_A_DAY, Answers, moment_of
from response_feedback.analysis.savings import ArmSpend, Spend
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.statistics.periods import Slot
from response_feedback.analysis.statistics.two_rates import (
    MOST_THUMBS_FROM_ONE_USER,
    Side,
    TwoRates,
    clustered,
)

Cells = Ints | Floats  # Each side has a row, and each stratum a column.


class Rows(NamedTuple):
    """These are the answers of an arm and of its reference. Strata are numbered from 0."""

    user: Ints
    is_arm: Flags
    stratum: Ints
    hit: Flags

    def where(self, is_kept: Flags) -> "Rows":
        if is_kept.all():
            return self
        rows = np.flatnonzero(is_kept)
        return Rows(self.user[rows], self.is_arm[rows], self.stratum[rows], self.hit[rows])


def influences(n: Ints | Floats, hits: Ints | Floats) -> Floats:
    """A user's influence is how far the rate moves when they are left out."""
    all_n = n.sum()
    moves: Floats = (hits - hits.sum() / all_n * n) / np.where(n < all_n, all_n - n, np.inf)
    return moves


def share(n: Ints, hits: Ints | Floats) -> Share:
    """Both have a figure for each user, who may have no rows."""
    moves = influences(n, hits)
    users = int(np.count_nonzero(n))
    return Share(users, int(n.sum()), hits.sum().item(), int(n @ n), float(moves @ moves))


def share_of(user: Ints, hit: Flags) -> Share:
    return share(np.bincount(user), np.bincount(user, hit))


def distinct(groups: Ints, members: Ints, many: int) -> Ints:
    """The result has the number of different members in each of so many groups."""
    size = int(members.max(initial=0)) + 1
    keys = groups * size + members
    if many * size <= 40 * len(keys):  # A table is then quicker than a sort.
        is_seen = np.zeros(many * size, bool)
        is_seen[keys] = True
        return np.bincount(np.flatnonzero(is_seen) // size, minlength=many)
    keys.sort()
    return np.bincount(keys[np.diff(keys, prepend=-1) > 0] // size, minlength=many)


def slots(rows: Rows, slot: Ints) -> list[Slot]:
    """The rows' strata are their kinds of work, and `slot` has each row's day or hour."""
    reference, arm = by_side(slot, rows.is_arm)
    kinds = distinct(slot, rows.stratum, len(arm))
    used = np.flatnonzero(kinds)
    return list(
        map(Slot, *(one.tolist() for one in (used, arm[used], reference[used], kinds[used])))
    )


def as_independent(n: Cells, size: Cells, hits: Cells, squares: Cells) -> TwoRates | None:
    """This is the comparison with every row taken for a user of its own. Only `n` is unweighted."""
    if not (is_shared := n.all(axis=0)).any():
        return None
    n, size, hits, squares = (one[:, is_shared] for one in (n, size, hits, squares))
    pooled = zip(_pooled(size, hits, squares), map(int, n.sum(axis=1)), strict=True)
    reference, arm = (Side(rate, n, n, effective_n, n) for (rate, effective_n), n in pooled)
    return TwoRates(arm, reference)


def compare(rows: Rows) -> TwoRates | None:
    """This is the Mantel-Haenszel risk difference, or None if the arms share no stratum."""
    is_shared = by_side(rows.stratum, rows.is_arm).all(axis=0)
    if not (strata := int(is_shared.sum())):
        return None
    user, is_arm, stratum, hit = rows.where(is_shared[rows.stratum])
    cell = (is_shared.cumsum() - 1)[stratum] + strata * is_arm
    given = by_side(user, is_arm)
    # One weight serves both arms, because a cap in each would bind more often in the larger.
    weights = np.minimum(MOST_THUMBS_FROM_ONE_USER / np.maximum(given[0] + given[1], 1), 1)
    weight = weights[user]
    size, hits, squares = (
        np.bincount(cell, part).reshape(2, -1) for part in (weight, weight * hit, weight * weight)
    )
    sides = []
    for (rate, effective_n), thumbs in zip(_pooled(size, hits, squares), given, strict=True):
        weighed = weights * thumbs
        n, users = int(thumbs.sum()), int(np.count_nonzero(thumbs))
        effective_users = float(weighed.sum() ** 2 / (weighed @ weighed))  # This is Kish's count.
        sides.append(Side(rate, n, users, effective_n, effective_users))
    independent, both = TwoRates(*reversed(sides)), size[0] + size[1]

    # The difference is also the arm's coefficient in a regression with a term for each stratum.
    # Its variance is that regression's, clustered by user.
    lean = np.array([-size[1], size[0]]) / both
    fitted = (hits[0] + hits[1]) / both + lean * independent.value
    # A stratum's rate is fitted to its own users, so that a few look too much alike.
    people = distinct(cell, user, 2 * strata).reshape(2, -1).sum(axis=0)
    scale = np.sqrt(people / (people - 1)) * lean
    scores = weights * np.bincount(user, scale.ravel()[cell] * (hit - fitted.ravel()[cell]))
    return clustered(independent, float(scores @ scores / (size[0] * size[1] / both).sum() ** 2))


def spend(answers: Answers, kind: Ints) -> ArmSpend:
    """The answers are one arm's, and each has a cost. `kind` has each one's kind of work."""
    usd, n = answers.cost_usd, len(answers)
    assert usd is not None
    has_succeeded = ~answers.harms.get(FAILED, np.zeros(n, bool))
    kinds, first_day = int(kind.max()) + 1, int(answers.at[0] // TICKS_A_DAY)
    cell = (answers.at // TICKS_A_DAY - first_day) * kinds + kind
    counts, successes, costs = (np.bincount(cell, one) for one in (None, has_succeeded, usd))
    by_day: dict[int, dict[Hashable, Spend]] = defaultdict(dict)
    for key in np.flatnonzero(counts).tolist():
        succeeded = int(successes[key])
        by_day[first_day + key // kinds][key % kinds] = Spend(
            succeeded, succeeded, int(counts[key]), float(costs[key])
        )
    by_user = np.bincount(answers.user, has_succeeded).astype(np.int64)
    mean = share(by_user, np.bincount(answers.user, usd)) if by_user.any() else None
    return ArmSpend(
        answers=n,
        cost_n=n,
        known_usd=float(usd.sum()),
        several_models=0,
        first_at=moment_of(answers.at[0]),
        last_at=moment_of(answers.at[-1]),
        effective_users=mean.effective_users if mean else 0,
        relative_variance=mean.squared_influences / mean.value**2 if mean else 0,
        by_day=dict(by_day),
    )


def by_side(keys: Ints, is_arm: Flags, many: int = 0) -> Ints:
    """The first row counts the reference's rows that have each key, and the second the arm's."""
    many = many or int(keys.max(initial=0)) + 1
    return np.bincount(keys + many * is_arm, minlength=2 * many).reshape(2, many)


def _pooled(size: Cells, hits: Cells, squares: Cells) -> list[tuple[float, float]]:
    """Each side gets its rate and its effective n, by Mantel and Haenszel's weights."""
    overlaps = size[0] * size[1] / (size[0] + size[1])
    parts = overlaps / overlaps.sum() / size
    rates, spreads = (parts * hits).sum(axis=1), (parts * parts * squares).sum(axis=1)
    return list(zip(rates.round(12).tolist(), (1 / spreads).tolist(), strict=True))
