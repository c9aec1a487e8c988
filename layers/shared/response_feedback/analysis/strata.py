"""Split cells, which are keyed by several dimensions, into one dimension's arms and strata."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from response_feedback.analysis.dimensions import Dimension, declaration

T = TypeVar("T")

CellKey = tuple[str | None, ...]  # "Not tracked" is in no arm, but is a stratum like any other.
ByStratum = dict[CellKey, T]
Arms = dict[str, ByStratum[T]]
ByUser = dict[str, tuple[int, int]]  # Ups and downs.


def place_of(
    names: tuple[Dimension, ...], dimension: Dimension
) -> Callable[[CellKey], tuple[str | None, CellKey]]:
    """Gives the arm and the stratum of a key whose parts are arms of `names`."""
    own, others = names.index(dimension), list(map(names.index, declaration(dimension).within))
    return lambda key: (key[own], tuple([key[position] for position in others]))


def by_arm(
    names: tuple[Dimension, ...], cells: Mapping[CellKey, ByUser], dimension: Dimension
) -> Arms[ByUser]:
    """`names` are the dimension and its strata, and no others."""
    arms: Arms[ByUser] = defaultdict(dict)
    place = place_of(names, dimension)
    for key, by_user in cells.items():
        arm, stratum = place(key)
        if arm and by_user:
            arms[arm][stratum] = by_user
    return dict(arms)


def add_users(total: ByUser, more: ByUser, times: int = 1) -> None:
    """-1 takes them away."""
    for user, (ups, downs) in more.items():
        own_ups, own_downs = total.pop(user, (0, 0))
        tally = max(own_ups + times * ups, 0), max(own_downs + times * downs, 0)
        if any(tally):
            total[user] = tally


def pooled(cells: Iterable[ByUser]) -> ByUser:
    first, *others = cells
    total = dict(first)
    for by_user in others:
        add_users(total, by_user)
    return total


def thumbs_in(strata: ByStratum[ByUser]) -> int:
    return sum(sum(map(sum, by_user.values())) for by_user in strata.values())
