"""Measure a group of rated answers, and compare the arms of one dimension."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from response_feedback.rules.fleet.intervals import (
    DownRate,
    Tally,
    Verdict,
    difference,
    thumbs_needed,
    verdict,
)
from response_feedback.rules.fleet.models import Arm, Difference, Rate, Reasons
from response_feedback.rules.thumbs import Reason


class Vote(NamedTuple):
    """All that the arithmetic needs of an answer. Flat, because each dimension reads it again."""

    user_id: str
    is_down: bool
    reason: Reason | None
    cost_usd: float | None


Arms = Mapping[str, Sequence[Vote]]


def down_rate(votes: Sequence[Vote]) -> DownRate:
    thumbs = Counter([vote.user_id for vote in votes])
    downs = Counter([vote.user_id for vote in votes if vote.is_down])
    tallies = {}
    for user, given in thumbs.items():
        tallies[user] = Tally(ups=given - downs[user], downs=downs[user])
    return DownRate(tallies)


def shown_rate(rate: DownRate | None, minimum_n: int) -> Rate:
    n, down, users = (rate.n, rate.down, rate.users) if rate else (0, 0, 0)
    shown = rate.interval() if rate and n >= minimum_n else None
    return Rate(
        up=n - down,
        down=down,
        n=n,
        users=users,
        below_floor=shown is None,
        down_rate=round(shown.value, 4) if shown else None,
        low=round(shown.low, 4) if shown else None,
        high=round(shown.high, 4) if shown else None,
    )


def reasons(votes: Sequence[Vote]) -> Reasons:
    counted = Counter(vote.reason for vote in votes if vote.is_down)
    return {reason or "unspecified": times for reason, times in counted.most_common()}


def largest_first(arms: Arms) -> list[str]:
    return sorted(arms, key=lambda key: (-len(arms[key]), key))


def compare(
    arms: Arms, reference: str, *, minimum_n: int, margin: float, order: Sequence[str] = ()
) -> list[Arm]:
    rates = {key: down_rate(votes) for key, votes in arms.items()}
    costs = {key: _known_costs(votes) for key, votes in arms.items()}
    means = {key: fmean(known) for key, known in costs.items() if known}
    # Arms below the floor get no verdict, so they take no share of the error rate.
    comparisons = max(sum(rates[key].n >= minimum_n for key in arms if key != reference), 1)

    def arm(key: str) -> Arm:
        rate, compared = rates[key], key != reference
        smallest = min(rate.n, rates[reference].n)
        enough = smallest >= minimum_n
        gap = difference(rate, rates[reference], comparisons) if compared else None
        finding: Verdict = "unclear"
        if enough:
            finding = verdict(gap, margin) if gap else "reference"
        # What this arm would gain by the time that the smaller of the two reaches the floor.
        to_floor = max(round(rate.n * (minimum_n / smallest - 1)), 0)
        needed = thumbs_needed(gap, margin, rate.n, to_floor) if gap else to_floor
        priced = compared and key in means and reference in means
        return Arm(
            key=key,
            **dict(shown_rate(rate, minimum_n)),
            mean_cost_usd=round(means[key], 6) if key in means else None,
            cost_n=len(costs[key]),
            cost_difference_usd=round(means[key] - means[reference], 6) if priced else None,
            reasons=reasons(arms[key]),
            difference=Difference(
                value=round(gap.value, 4), low=round(gap.low, 4), high=round(gap.high, 4)
            )
            if gap and enough
            else None,
            verdict=finding,
            thumbs_needed=needed if finding == "unclear" else None,
        )

    return [arm(key) for key in order or largest_first(arms) if key in arms]


def _known_costs(votes: Sequence[Vote]) -> list[float]:
    return [vote.cost_usd for vote in votes if vote.cost_usd is not None]
