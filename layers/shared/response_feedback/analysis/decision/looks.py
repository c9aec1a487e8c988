"""One look at a rollout for each day, on all its thumbs up to that day."""

from collections.abc import Iterable, Sequence
from datetime import date

from response_feedback.analysis.decision.models import Choice, Look
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.models import Difference
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.analysis.shortage import as_compared
from response_feedback.analysis.sql import literal
from response_feedback.analysis.statistics.any_time import interval_at_any_time
from response_feedback.analysis.statistics.comparison import Comparison
from response_feedback.analysis.statistics.intervals import Interval, Share
from response_feedback.analysis.sums.pairs import Pair, compare
from response_feedback.analysis.sums.shares import shares, thumbs_by_user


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
    # In order of day, so that a look skips the later thumbs without reading them.
    engine.table("rollout", f"FROM thumbs WHERE {pair.arm} OR {pair.reference} ORDER BY day")
    so_far = [_up_to(day, pair) for day in days]
    looked = []
    for day, one, comparison in zip(days, so_far, compare(engine, so_far, "rollout"), strict=True):
        choice, gap = choose(comparison, margin, minimum_n)
        sizes = () if comparison else _sizes(engine, one)
        of_candidate, of_control = as_compared(comparison, sizes, minimum_n)
        look = Look(
            date=day,
            decision=choice,
            difference=Difference.of(gap) if gap else None,
            of_candidate=of_candidate,
            of_control=of_control,
        )
        looked.append((look, comparison))
    return looked


def _up_to(day: date, pair: Pair) -> Pair:
    return pair._replace(where=f"day <= {literal(day)}")


def _sizes(engine: Engine, pair: Pair) -> Iterable[Share | None]:
    side = f"CASE WHEN {pair.arm} THEN 'arm' WHEN {pair.reference} THEN 'reference' END"
    found = shares(engine, thumbs_by_user(side, pair.where))
    return found.get("arm"), found.get("reference")


def days_until_decided(
    comparison: Comparison, days_so_far: float, margin: float, minimum_n: int
) -> int | None:
    for more in range(1, MOST_DAYS + 1):
        later = comparison.grown((days_so_far + more) / days_so_far)
        if choose(later, margin, minimum_n)[0] != "wait":
            return more
    return None
