"""Measure a group of rated answers, and compare the arms of one dimension."""

from collections import Counter
from collections.abc import Mapping, Sequence

from response_feedback.analysis.report.models import Arm, Difference, Rate, Reasons
from response_feedback.analysis.statistics.intervals import (
    DownRate,
    Verdict,
    difference,
    thumbs_needed,
    verdict,
)
from response_feedback.analysis.tallies import Group, Vote
from response_feedback.thumbs.evaluations import judged_scores
from response_feedback.thumbs.thumb import Reason

Arms = Mapping[str, Sequence[Vote]]


def rate_of(group: Group) -> DownRate | None:
    return group.rate if group.by_user else None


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


def shown_reasons(counted: Counter[Reason | None]) -> Reasons:
    named: Reasons = {reason or "unspecified": times for reason, times in (+counted).items()}
    return {reason: named[reason] for reason in sorted(named, key=lambda r: (-named[r], r))}


def by_size(sizes: Mapping[str, int]) -> list[str]:
    return sorted(sizes, key=lambda key: (-sizes[key], key))


def compare_groups(
    groups: Mapping[str, Group], reference: str, *, minimum_n: int, margin: float
) -> dict[str, Arm]:
    """Every group has a thumb."""
    rates = {key: group.rate for key, group in groups.items()}
    their_mean = groups[reference].mean_cost_usd
    # Arms below the floor get no verdict, so they take no share of the error rate.
    comparisons = max(sum(rates[key].n >= minimum_n for key in groups if key != reference), 1)

    def arm(key: str) -> Arm:
        rate, mean, compared = rates[key], groups[key].mean_cost_usd, key != reference
        smallest = min(rate.n, rates[reference].n)
        enough = smallest >= minimum_n
        gap = difference(rate, rates[reference], comparisons) if compared else None
        finding: Verdict = "unclear"
        if enough:
            finding = verdict(gap, margin) if gap else "reference"
        # What this arm would gain by the time that the smaller of the two reaches the floor.
        to_floor = max(round(rate.n * (minimum_n / smallest - 1)), 0)
        needed = thumbs_needed(gap, margin, rate.n, to_floor) if gap else to_floor
        return Arm(
            key=key,
            **dict(shown_rate(rate, minimum_n)),
            mean_cost_usd=None if mean is None else round(mean, 6),
            cost_n=groups[key].cost_n,
            cost_difference_usd=round(mean - their_mean, 6)
            if compared and mean is not None and their_mean is not None
            else None,
            reasons=shown_reasons(groups[key].reasons),
            difference=Difference.of(gap) if gap and enough else None,
            verdict=finding,
            thumbs_needed=needed if finding == "unclear" else None,
            evaluations=judged_scores(groups[key].scores),
        )

    return {key: arm(key) for key in groups}


def unrated_arm(key: str, minimum_n: int) -> Arm:
    return Arm(
        key=key,
        **dict(shown_rate(None, minimum_n)),
        mean_cost_usd=None,
        cost_n=0,
        cost_difference_usd=None,
        reasons={},
        difference=None,
        verdict="unclear",
        thumbs_needed=minimum_n,
    )


# The released forms, which take votes.


def down_rate(votes: Sequence[Vote]) -> DownRate:
    return DownRate(Group.of(votes).by_user)


def reasons(votes: Sequence[Vote]) -> Reasons:
    return shown_reasons(Group.of(votes).reasons)


def largest_first(arms: Arms) -> list[str]:
    return by_size({key: len(votes) for key, votes in arms.items()})


def compare(
    arms: Arms, reference: str, *, minimum_n: int, margin: float, order: Sequence[str] = ()
) -> list[Arm]:
    groups = {key: Group.of(votes) for key, votes in arms.items()}
    compared = compare_groups(groups, reference, minimum_n=minimum_n, margin=margin)
    return [compared[key] for key in order or largest_first(arms) if key in arms]
