"""One look at a rollout for each day, on all its thumbs up to that day."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from response_feedback.analysis.cautions import is_mostly_left_out
from response_feedback.analysis.decision.models import Choice, DailyResult
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.models import Difference
from response_feedback.analysis.shortage import as_compared
from response_feedback.analysis.statistics.confidence_sequence import confidence_sequence
from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.sums.pairs import Pair, compare_by_day, sizes_by_day
from response_feedback.analysis.sums.timing import in_periods, is_before_after, slots_of


class InterimAnalysis(NamedTuple):
    look: DailyResult
    comparison: TwoRates | None
    thumbs: list[int]  # All of the candidate's and of control's, compared or not.
    before_after: bool


def choose(
    comparison: TwoRates | None, margin: float, minimum_n: int
) -> tuple[Choice, Interval | None]:
    if not (comparison and comparison.has_enough(minimum_n)):
        return "wait", None
    gap = confidence_sequence(comparison)
    if gap.high < margin:
        return "keep", gap
    return "rollBack" if gap.low > 0 else "wait", gap


def looks(
    question: DecisionQuestion, engine: Engine, pair: Pair, days: Sequence[date], minimum_n: int
) -> list[InterimAnalysis]:
    """`days` begin with the window's first."""
    slots = slots_of(engine, pair)
    across_time = [
        day
        for number, day in enumerate(days)
        if is_before_after(
            question.dimension, [slot for slot in slots if slot.at <= number], minimum_n
        )
    ]
    together = [day for day in days if day not in across_time]
    comparisons: dict[date, TwoRates | None] = {}
    for timed, some in ((pair, across_time), (in_periods(pair, slots), together)):
        if some:
            comparisons.update(zip(some, compare_by_day(engine, timed, some), strict=True))
    sizes, looked = sizes_by_day(engine, pair, days), []
    for day in days:
        comparison, thumbs = comparisons[day], [size.n for size in sizes[day]]
        choice, gap = choose(comparison, question.margin / 100, minimum_n)
        of_candidate, of_control = as_compared(comparison, sizes[day], minimum_n)
        if choice == "keep" and is_mostly_left_out(of_candidate.n, thumbs[0]):
            choice = "wait"
        look = DailyResult(
            date=day,
            decision=choice,
            difference=Difference.of(gap) if gap else None,
            of_candidate=of_candidate,
            of_control=of_control,
        )
        looked.append(InterimAnalysis(look, comparison, thumbs, day in across_time))
    return looked
