"""Say which arm keeps a comparison from a verdict, and what it lacks."""

from collections.abc import Iterable

from response_feedback.analysis.cautions import is_mostly_left_out
from response_feedback.analysis.models import Compared, Shortage
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.statistics.two_rates import Size, TwoRates, minimum_users

# Where a thumb is worth less than this, more of them from the same people would do little.
MOSTLY_REPEATS = 0.5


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
