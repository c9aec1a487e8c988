"""Measure every answer, rated or not, from tallies."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.report.models import FleetTraffic, SpendApart, Traffic, TrafficRate
from response_feedback.analysis.savings import Spending, exact_usd
from response_feedback.analysis.statistics.intervals import Share

SHARES = ("rated", "copied", "continued", "retried")


@dataclass
class TrafficGroup:
    """The answers of one arm, or of the whole fleet."""

    answers: int = 0
    users: int = 0
    cost_n: int = 0
    cost_usd: float = 0
    retries: int = 0
    rework_n: int = 0
    rework_usd: float = 0
    rework_incomplete: bool = False
    # For each share, how many users have each tally of misses and hits among rateable answers.
    users_with: dict[str, dict[tuple[int, int], int]] = field(
        default_factory=lambda: {name: {} for name in SHARES}
    )


@dataclass
class TrafficTallies:
    as_of: datetime
    # The shares of which the window has any. An app that sends none has no rate, not one of 0.
    tracked: Collection[str]
    apart: SpendApart
    # No arm: the answers that lack the dimension. No dimension either: all of them.
    groups: defaultdict[tuple[Dimension | None, str | None], TrafficGroup] = field(
        default_factory=lambda: defaultdict(TrafficGroup)
    )
    spending: Spending = field(default_factory=Spending)
    # For a decision: how many users have each tally of control's and the candidate's answers.
    split: dict[tuple[int, int], int] = field(default_factory=dict)
    left_out: set[tuple[Dimension, str]] = field(default_factory=set)  # By the filters.

    def answers_by_arm(self, dimension: Dimension) -> dict[str, int]:
        found = {arm: one.answers for (name, arm), one in self.groups.items() if name == dimension}
        return {arm: answers for arm, answers in found.items() if arm and answers}

    def known_arms(self, dimension: Dimension) -> set[str]:
        """Merged, and whatever the filters."""
        left_out = {arm for name, arm in self.left_out if name == dimension}
        return left_out.union(map(declaration(dimension).merged, self.answers_by_arm(dimension)))

    def of_arm(self, dimension: Dimension, arm: str) -> Traffic:
        return self._measured(self.groups.get((dimension, arm), TrafficGroup()))

    def of_fleet(self, dimensions: Collection[Dimension]) -> FleetTraffic:
        whole = self._measured(self.groups[None, None])
        parts = whole.cost_usd, self.apart.side_calls_usd, self.apart.unpriced_answers_usd
        total_usd = round(sum(part or 0 for part in parts), 6)
        return FleetTraffic(
            **dict(whole),
            as_of=self.as_of.isoformat(),
            total_usd=None if None in parts and not total_usd else total_usd,
            apart=self.apart,
            untracked={name: self.groups[name, None].answers for name in dimensions},
        )

    def _measured(self, group: TrafficGroup) -> Traffic:
        rated, copied, continued, retried = (
            _rate(group.users_with[name]) if name in self.tracked else None for name in SHARES
        )
        rework_usd = known_sum(group.rework_usd, parts=group.retries, known=group.rework_n)
        return Traffic(
            answers=group.answers,
            users=group.users,
            cost_usd=known_sum(group.cost_usd, parts=group.answers, known=group.cost_n),
            cost_n=group.cost_n,
            mean_cost_usd=round(exact_usd(group.cost_usd) / group.cost_n, 6)
            if group.cost_n
            else None,
            rated_share=rated,
            copy_rate=copied,
            continue_rate=continued,
            retry_rate=retried,
            retries=group.retries,
            rework_usd=rework_usd if "retried" in self.tracked else None,
            rework_incomplete=group.rework_incomplete,
        )


def known_sum(usd: float, *, parts: int, known: int) -> float | None:
    """Nothing costs 0, but something of which no part is known does not."""
    return None if parts and not known else round(exact_usd(usd), 6)


def _rate(users_with: dict[tuple[int, int], int]) -> TrafficRate | None:
    if not users_with:
        return None
    share = Share(users_with)
    value, low, high = (round(bound, 4) for bound in share.interval())
    return TrafficRate(value=value, low=low, high=high, n=share.n)
