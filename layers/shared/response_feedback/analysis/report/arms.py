"""The raw figures of each arm of one dimension, with all thumbs counted alike."""

from collections import Counter
from collections.abc import Mapping

from response_feedback.analysis.models import Difference, Traffic, shown_rate
from response_feedback.analysis.report.models import Arm, Reasons
from response_feedback.analysis.statistics.intervals import raw_difference
from response_feedback.analysis.sums.groups import Group
from response_feedback.thumbs.evaluations import judged_scores
from response_feedback.thumbs.thumb import Reason


def shown_reasons(counted: Counter[Reason | None]) -> Reasons:
    named: Reasons = {reason or "unspecified": times for reason, times in (+counted).items()}
    return {reason: named[reason] for reason in sorted(named, key=lambda r: (-named[r], r))}


def by_size(sizes: Mapping[str, int]) -> list[str]:
    return sorted(sizes, key=lambda key: (-sizes[key], key))


def raw_differences(
    groups: Mapping[str, Group], reference: str, influences: Mapping[str, float], minimum_n: int
) -> dict[str, Difference]:
    """`influences` has what each other arm shares with the reference. Small arms get none."""
    rates = {key: group.rate for key, group in groups.items() if group.rate.n >= minimum_n}
    others = rates.keys() - {reference} if reference in rates else set()
    return {
        key: Difference.of(
            raw_difference(rates[key], rates[reference], influences[key], len(others))
        )
        for key in others
    }


def shown_arm(
    key: str,
    group: Group | None,
    minimum_n: int,
    difference: Difference | None = None,
    traffic: Traffic | None = None,
) -> Arm:
    """An arm that nobody rated has no group."""
    mean = group.mean_cost_usd if group else None
    return Arm(
        key=key,
        **dict(shown_rate(group.rate if group else None, minimum_n)),
        mean_cost_usd=None if mean is None else round(mean, 6),
        cost_n=group.cost_n if group else 0,
        reasons=shown_reasons(group.reasons) if group else {},
        difference=difference,
        traffic=traffic,
        evaluations=judged_scores(group.scores) if group else None,
    )
