"""What one arm saves against another, like for like."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from math import fsum
from typing import Literal, NamedTuple

from response_feedback.analysis.models import Saving

MONTH = timedelta(days=30)
SHORTEST_PACE = timedelta(days=1)  # An hour's answers do not show how busy a day is.


class Spend(NamedTuple):
    answers: int
    cost_n: int
    cost_usd: float
    first_at: datetime
    last_at: datetime

    @property
    def mean_usd(self) -> float:
        return self.cost_usd / self.cost_n


def summed(spends: Iterable[Spend]) -> Spend:
    answers, cost_n, cost_usd, first_at, last_at = zip(*spends, strict=True)
    return Spend(sum(answers), sum(cost_n), fsum(cost_usd), min(first_at), max(last_at))


ByStratum = dict[tuple[int | None, ...], Spend]
Spending = dict[str, ByStratum]  # By arm.


class ArmCosts(NamedTuple):
    """Of one dimension's arms."""

    rated: Spending
    every_answer: Spending  # Empty without a snapshot.
    minimum_n: int

    def saving(self, arm: str, reference: str) -> Saving | None:
        sources: Mapping[Literal["allAnswers", "ratedAnswers"], Spending] = {
            "allAnswers": self.every_answer,
            "ratedAnswers": self.rated,
        }
        for basis, arms in sources.items():
            pairs = _priced_in_both(arms.get(arm, {}), arms.get(reference, {}))
            if not pairs:
                continue
            ours, theirs = (summed(side) for side in zip(*pairs, strict=True))
            if min(ours.cost_n, theirs.cost_n) < self.minimum_n:
                continue
            gaps = [(other.mean_usd - one.mean_usd, one, other) for one, other in pairs]
            saved = fsum(gap * one.answers for gap, one, _ in gaps)
            if_all = saved + fsum(gap * other.answers for gap, _, other in gaps)
            has_volume = basis == "allAnswers"
            return Saving(
                per_answer_usd=_rounded(saved / ours.answers, 6),
                per_month_usd=_a_month(saved, ours) if has_volume else None,
                per_month_if_all_usd=_a_month(if_all, summed([ours, theirs]))
                if has_volume
                else None,
                basis=basis,
                n=ours.cost_n,
                reference_n=theirs.cost_n,
            )
        return None

    def is_dearer(self, arm: str, than: str) -> bool:
        """Like for like where that can be told, since a cheap model can get the long questions.

        By rated answers alone, so that a reference does not change when the snapshot is down.
        """
        if saving := self._replace(every_answer={}).saving(arm, than):
            return saving.per_answer_usd < 0
        ours, theirs = (summed(self.rated[key].values()) for key in (arm, than))
        return ours.cost_n > 0 and theirs.cost_n > 0 and ours.mean_usd > theirs.mean_usd


def _priced_in_both(ours: ByStratum, theirs: ByStratum) -> list[tuple[Spend, Spend]]:
    pairs = ((ours[key], theirs[key]) for key in ours.keys() & theirs.keys())
    return [(one, other) for one, other in pairs if one.cost_n > 0 and other.cost_n > 0]


def _a_month(usd: float, over: Spend) -> float:
    """At the pace of the days in use, so that a new arm is not spread over the whole window."""
    return _rounded(usd * (MONTH / max(over.last_at - over.first_at, SHORTEST_PACE)), 2)


def exact_usd(usd: float) -> float:
    """Costs have ten decimals. The rest depends on the order of the sum, and can tip a rounding."""
    return round(usd, 10)


def _rounded(usd: float, digits: int) -> float:
    return round(exact_usd(usd), digits) + 0.0  # Adding 0 turns -0.0 into 0.0.
