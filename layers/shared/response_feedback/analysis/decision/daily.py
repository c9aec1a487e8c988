"""One look at a rollout for each day, on all its thumbs up to that day."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from response_feedback.analysis.cautions import is_mostly_left_out
from response_feedback.analysis.comparison import Strata
from response_feedback.analysis.decision.models import Choice, DailyResult
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.models import Difference
from response_feedback.analysis.shortage import as_compared
from response_feedback.analysis.statistics.confidence_sequence import confidence_sequence
from response_feedback.analysis.statistics.intervals import Interval, is_within
from response_feedback.analysis.statistics.two_rates import Size, TwoRates
from response_feedback.analysis.sums.pairs import compare_by_day, sizes_by_day
from response_feedback.analysis.sums.timing import in_periods, is_before_after


class InterimAnalysis(NamedTuple):
    result: DailyResult
    rates: TwoRates | None
    sizes: list[Size]  # All of the candidate's thumbs and of control's, compared or not.
    before_after: bool


def choose(rates: TwoRates | None, margin: float, minimum_n: int) -> tuple[Choice, Interval | None]:
    if not (rates and rates.has_enough(minimum_n)):
        return "wait", None
    gap = confidence_sequence(rates)
    if is_within(gap, margin):
        return "keep", gap
    return "rollBack" if gap.low > 0 else "wait", gap


def interim_analyses(
    question: DecisionQuestion, engine: Engine, strata: Strata, days: Sequence[date], minimum_n: int
) -> list[InterimAnalysis]:
    """`days` begin with the window's first."""
    pair, slots = strata.by_work, strata.days
    across_time = [
        day
        for number, day in enumerate(days)
        if is_before_after(question.dimension, [slot for slot in slots if slot.at <= number])
    ]
    together = [day for day in days if day not in across_time]
    by_day: dict[date, TwoRates | None] = {}
    for timed, some in ((pair, across_time), (in_periods(pair, slots), together)):
        if some:
            by_day.update(zip(some, compare_by_day(engine, timed, some), strict=True))
    sizes, analyses = sizes_by_day(engine, pair, days), []
    for day in days:
        result = daily_result(day, by_day[day], sizes[day], question.margin, minimum_n)
        analyses.append(InterimAnalysis(result, by_day[day], sizes[day], day in across_time))
    return analyses


def daily_result(
    day: date, rates: TwoRates | None, sizes: Sequence[Size], margin_points: float, minimum_n: int
) -> DailyResult:
    choice, gap = choose(rates, margin_points / 100, minimum_n)
    of_candidate, of_control = as_compared(rates, sizes, minimum_n)
    if choice == "keep" and is_mostly_left_out(of_candidate.n, sizes[0].n):
        choice = "wait"
    return DailyResult(
        date=day,
        decision=choice,
        difference=Difference.of(gap) if gap else None,
        of_candidate=of_candidate,
        of_control=of_control,
    )
