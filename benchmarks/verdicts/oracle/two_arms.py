"""The sums of two arms, within the strata that the product's rules for kinds and periods give."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from benchmarks.raters import Ints
from benchmarks.verdicts.answers import TICKS_A_DAY, TICKS_AN_HOUR, Answers
from benchmarks.verdicts.oracle import sums
from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.savings import Spending
from response_feedback.analysis.statistics.guardrails import by_user
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.statistics.periods import period_starts, ran_together
from response_feedback.analysis.statistics.two_rates import Size, TwoRates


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

    def by_guardrails(self) -> Iterator[tuple[str, TwoRates, bool]]:
        """Each comes with its name, and with whether the arms were compared within hours."""
        hourly = self._in_periods(TICKS_AN_HOUR)
        rows = hourly or self._in_periods(TICKS_A_DAY) or self._rows
        given = sums.by_side(rows.user, rows.is_arm)
        for name, hit in self._answers.harms.items():
            if independent := sums.as_independent(rows._replace(hit=hit)):
                hits = sums.by_side(rows.user[hit], rows.is_arm[hit], given.shape[1])
                reference, arm = map(sums.share, given, hits)
                yield name, by_user(independent, arm, reference), bool(hourly)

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
