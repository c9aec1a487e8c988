"""The one comparison of two arms: the difference, guardrails, scores, dollars and warnings.

A finding, a decision and a rollout's check differ only in the interval that they read it with.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from response_feedback.analysis.cautions import left_out_of, of_costs, of_thumbs
from response_feedback.analysis.dimensions import PERIOD, Dimension
from response_feedback.analysis.guardrails import Durations, Guardrail, breaches
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import (
    Caution,
    Compared,
    EstimatedCosts,
    LeftOut,
    Saving,
    Shortage,
)
from response_feedback.analysis.question import Scope
from response_feedback.analysis.savings import ArmCosts
from response_feedback.analysis.scores import JudgedScore
from response_feedback.analysis.shortage import as_compared, ended_arms, shortage
from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.analysis.statistics.periods import Slot
from response_feedback.analysis.statistics.two_rates import Size, TwoRates
from response_feedback.analysis.sums.estimates import estimates_among
from response_feedback.analysis.sums.guardrails import Guardrails
from response_feedback.analysis.sums.pairs import Pair
from response_feedback.analysis.sums.scores import Agreements, ScoreSums
from response_feedback.analysis.sums.spend import arm_costs
from response_feedback.analysis.sums.timing import in_periods, is_before_after, slots_of


class Strata(NamedTuple):
    """The groups within which two arms' thumbs are compared."""

    candidate: str
    control: str
    by_work: Pair
    by_work_and_time: Pair | None  # None if the arms must be compared across time.
    days: list[Slot]

    @property
    def pair(self) -> Pair:
        return self.by_work_and_time or self.by_work


class Comparison(NamedTuple):
    difference: Interval | None  # In the down rate. None if an arm has too few thumbs.
    of_candidate: Compared
    of_control: Compared
    left_out: LeftOut
    shortage: Shortage  # What it would lack, were it to give no verdict.
    ended: list[str]  # The arms that get no more answers, and so no more thumbs.
    guardrails: list[Guardrail]
    harm_left_out: list[Caution]  # The guardrails could not count it. It is also in `warnings`.
    durations: Durations | None
    scores: list[JudgedScore]
    saving: Saving | None
    estimated_costs: EstimatedCosts | None
    warnings: list[Caution]

    @property
    def is_breached(self) -> bool:
        return bool(breaches(self.guardrails))


class Comparer:
    """Compares the arms of one dimension. Its sums serve every pair of them."""

    def __init__(
        self,
        question: Scope,
        loaded: Loaded,
        dimension: Dimension,
        minimum_n: int,
        agreements: Agreements,
    ) -> None:
        self._question, self._loaded, self._minimum_n = question, loaded, minimum_n
        self.dimension = dimension
        self.guardrails = Guardrails(
            question, loaded, dimension, loaded.answers.scores.on_nearly_all
        )
        self._sums = ScoreSums(question, loaded, dimension, self.guardrails.sums, agreements)

    def scores(self, candidate: str, control: str) -> list[JudgedScore]:
        return self._sums.of(candidate, control, self._minimum_n)

    @cached_property
    def costs(self) -> ArmCosts:
        return arm_costs(self._question, self._loaded, self.dimension, self._minimum_n)

    def strata(self, candidate: str, control: str) -> Strata:
        arms = self._loaded.arms
        holds = arms.columns[self.dimension].holds
        pair = Pair(holds(candidate), holds(control), arms.strata(self.dimension))
        days = slots_of(self._loaded.engine, pair)
        timed = None if is_before_after(self.dimension, days) else in_periods(pair, days)
        return Strata(candidate, control, pair, timed, days)

    def compare(
        self,
        strata: Strata,
        rates: TwoRates | None,
        sizes: Sequence[Size],
        interval: Callable[[TwoRates], Interval],
    ) -> Comparison:
        """`rates` are of the thumbs in those strata, and `sizes` of all of each arm's thumbs."""
        arms, thumbs = (strata.candidate, strata.control), [size.n for size in sizes]
        of_candidate, of_control = as_compared(rates, sizes, self._minimum_n)
        guardrails, left_out = self.guardrails.of(*arms), left_out_of(rates, thumbs)
        saving, spends = self.costs.saving(*arms)
        harm_left_out = list(self.guardrails.warnings(strata.candidate, guardrails))
        unread = self._loaded.completeness.thumbs.unread
        return Comparison(
            difference=interval(rates) if rates and rates.has_enough(self._minimum_n) else None,
            of_candidate=of_candidate,
            of_control=of_control,
            left_out=left_out,
            shortage=shortage(rates, dict(zip(arms, thumbs, strict=True)), self._minimum_n),
            ended=self._ended(strata, sizes),
            guardrails=guardrails,
            harm_left_out=harm_left_out,
            durations=self.guardrails.durations(*arms),
            scores=self.scores(*arms),
            saving=saving,
            estimated_costs=estimates_among(spends),
            warnings=[
                *([Caution(code="cutShort", sentence=unread)] if unread else []),
                *of_thumbs(
                    self.dimension, left_out, thumbs, before_after=not strata.by_work_and_time
                ),
                *harm_left_out,
                *of_costs(self.dimension, spends),
            ],
        )

    def _ended(self, strata: Strata, sizes: Sequence[Size]) -> list[str]:
        if self.dimension == PERIOD:
            return ["before"]
        raters = {strata.candidate: sizes[0].users, strata.control: sizes[1].users}
        is_counted = raters.keys() <= self.costs.every_answer.keys()
        spending = self.costs.every_answer if is_counted else self.costs.rated()
        return ended_arms(spending, raters, across_time=not strata.by_work_and_time)
