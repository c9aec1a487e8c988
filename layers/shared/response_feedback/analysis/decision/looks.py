"""One look at a rollout for each day, on all its thumbs up to that day."""

from collections.abc import Sequence
from datetime import date

from response_feedback.analysis.decision.models import Choice, Look
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.models import Difference
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.analysis.shortage import as_compared
from response_feedback.analysis.statistics.any_time import interval_at_any_time
from response_feedback.analysis.statistics.comparison import Comparison
from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.analysis.sums.pairs import Pair, compare_by_day, sizes_by_day


def choose(
    comparison: Comparison | None, margin: float, minimum_n: int
) -> tuple[Choice, Interval | None]:
    if not (comparison and comparison.has_enough(minimum_n)):
        return "wait", None
    gap = interval_at_any_time(comparison)
    if gap.high < margin:
        return "keep", gap
    return "rollBack" if gap.low > 0 else "wait", gap


def looks(
    engine: Engine, pair: Pair, days: Sequence[date], margin: float, minimum_n: int
) -> list[tuple[Look, Comparison | None]]:
    comparisons = dict(zip(days, compare_by_day(engine, pair, days), strict=True))
    sizes = sizes_by_day(engine, pair, [day for day in days if not comparisons[day]])
    looked = []
    for day, comparison in comparisons.items():
        choice, gap = choose(comparison, margin, minimum_n)
        of_candidate, of_control = as_compared(comparison, sizes.get(day, ()), minimum_n)
        look = Look(
            date=day,
            decision=choice,
            difference=Difference.of(gap) if gap else None,
            of_candidate=of_candidate,
            of_control=of_control,
        )
        looked.append((look, comparison))
    return looked


def days_until_decided(
    comparison: Comparison, days_so_far: float, margin: float, minimum_n: int
) -> int | None:
    for more in range(1, MOST_DAYS + 1):
        later = comparison.grown((days_so_far + more) / days_so_far)
        if choose(later, margin, minimum_n)[0] != "wait":
            return more
    return None
