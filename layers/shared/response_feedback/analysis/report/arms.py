"""The raw comparison: each arm of one dimension against its reference, all thumbs counted alike."""

from collections import Counter
from collections.abc import Mapping

from response_feedback.analysis.models import Difference, shown_rate
from response_feedback.analysis.report.models import Arm, Reasons
from response_feedback.analysis.statistics.intervals import (
    Verdict,
    raw_difference,
    thumbs_needed,
    verdict,
)
from response_feedback.analysis.sums.groups import Group
from response_feedback.thumbs.evaluations import judged_scores
from response_feedback.thumbs.thumb import Reason


def shown_reasons(counted: Counter[Reason | None]) -> Reasons:
    named: Reasons = {reason or "unspecified": times for reason, times in (+counted).items()}
    return {reason: named[reason] for reason in sorted(named, key=lambda r: (-named[r], r))}


def by_size(sizes: Mapping[str, int]) -> list[str]:
    return sorted(sizes, key=lambda key: (-sizes[key], key))


def compare_groups(
    groups: Mapping[str, Group],
    reference: str,
    shared_influences: Mapping[str, float],
    *,
    minimum_n: int,
    margin: float,
) -> dict[str, Arm]:
    """Every group has a thumb. `shared_influences` has each other arm's with the reference."""
    rates = {key: group.rate for key, group in groups.items()}
    their_mean = groups[reference].mean_cost_usd
    # Arms below the floor get no verdict, so they take no share of the error rate.
    comparisons = max(sum(rates[key].n >= minimum_n for key in groups if key != reference), 1)

    def arm(key: str) -> Arm:
        rate, mean, compared = rates[key], groups[key].mean_cost_usd, key != reference
        smallest = min(rate.n, rates[reference].n)
        enough = smallest >= minimum_n
        gap = (
            raw_difference(rate, rates[reference], shared_influences[key], comparisons)
            if compared
            else None
        )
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
