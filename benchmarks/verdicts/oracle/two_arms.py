"""The sums of two arms, within the strata that the product's rules for kinds and periods give."""

from collections.abc import Callable
from datetime import datetime
from functools import cache

import numpy as np

from benchmarks.raters import Flags, Ints
from benchmarks.verdicts.answers import TICKS_A_DAY, TICKS_AN_HOUR, Answers, moment_of, ticks
from benchmarks.verdicts.oracle import sums
from benchmarks.verdicts.oracle.guardrails import GuardrailSums
from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.savings import Spending
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.statistics.periods import period_starts, ran_together
from response_feedback.analysis.statistics.two_rates import Size, TwoRates
from response_feedback.rollouts.activity import Activity


class TwoArms:
    def __init__(self, answers: Answers, dimension: Dimension, arm: str, reference: str) -> None:
        arms = answers.arms[dimension]
        self._answers = both = answers.where(arms.holds(arm) | arms.holds(reference))
        self._is_arm = both.arms[dimension].holds(arm)
        self._rows = sums.Rows(both.user, self._is_arm, _kinds(both, dimension), both.thumb < 0)

    def sizes(self) -> list[Size]:
        given = sums.by_side(self._rows.user, self._is_arm)[::-1]
        return [Size(int(side.sum()), int(np.count_nonzero(side))) for side in given]

    def split(self) -> Share | None:
        return sums.share_of(self._rows.user, self._is_arm) if len(self._answers) else None

    def by_thumbs(self) -> TwoRates | None:
        """Every answer must be rated."""
        return sums.compare(self._in_periods(TICKS_A_DAY) or self._rows)

    def by_guardrails(self, *, is_paired: bool = False) -> GuardrailSums | None:
        """The result is None unless both arms have answers."""
        if self._is_arm.all() or not self._is_arm.any():
            return None
        hourly = self._in_periods(TICKS_AN_HOUR)
        rows = hourly or self._in_periods(TICKS_A_DAY) or self._rows
        return GuardrailSums(self._answers, rows, same_hours=bool(hourly), is_paired=is_paired)

    def activity(self, in_stage: Flags, began: tuple[datetime, datetime]) -> Activity:
        """Every answer must be in one of the arms. `began` has the run and its stage."""
        at, is_arm = self._answers.at, self._is_arm

        def days(origin: datetime, rows: Flags | slice) -> list[datetime]:
            day = (at[rows] - ticks(origin)) // TICKS_A_DAY
            first = int(day.min(initial=0))
            has_both = sums.by_side(day - first, is_arm[rows]).all(axis=0)
            return [origin + (first + one) * DAY for one in np.flatnonzero(has_both).tolist()]

        lasts = [moment_of(side[-1]) for side in (at[is_arm], at[~is_arm]) if len(side)]
        return Activity(
            first_at=moment_of(at[0]) if lasts else None,
            last_at=min(lasts) if len(lasts) == 2 else None,
            days=days(began[0], slice(None)),
            days_in_stage=days(began[1], in_stage),
        )

    def _in_periods(self, slot_ticks: int) -> sums.Rows | None:
        """The result is None if the arms did not run together in slots of that length."""
        slot, kind = self._answers.at // slot_ticks, self._rows.stratum
        slot -= slot[:1]
        slots = sums.slots(self._rows, slot)
        if not ran_together(slots):
            return None
        starts, period = period_starts(slots), np.zeros(slots[-1].at + 1, np.int64)
        period[list(starts)] = list(starts.values())
        return self._rows._replace(stratum=period[slot] * (kind.max() + 1) + kind)


def spending(answers: Answers, dimension: Dimension) -> Callable[[], Spending]:
    """The sums are made on first use."""

    def summed() -> Spending:
        arms = answers.arms[dimension]
        each = {arm: answers.where(arms.holds(arm)) for arm in arms.names}
        return {arm: sums.spend(its, _kinds(its, dimension)) for arm, its in each.items() if its}

    return cache(summed)


def _kinds(answers: Answers, dimension: Dimension) -> Ints:
    kind = np.zeros_like(answers.user)
    for arms in filter(None, map(answers.arms.get, declaration(dimension).within)):
        kind = kind * len(arms.names) + arms.codes
    return kind
