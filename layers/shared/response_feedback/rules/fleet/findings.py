"""The report's findings: each arm against its reference, with one error rate for them all."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal, NamedTuple, cast

from response_feedback.rules.fleet.comparison import Comparison, compare
from response_feedback.rules.fleet.dimensions import Dimension, declaration
from response_feedback.rules.fleet.finding_models import (
    Difference,
    Finding,
    FindingVerdict,
    Saving,
    Shortage,
)
from response_feedback.rules.fleet.intervals import (
    ALPHA,
    DownRate,
    Interval,
    difference,
    thumbs_needed,
    verdict,
)
from response_feedback.rules.fleet.question import Scope, breakdown_for
from response_feedback.rules.fleet.references import pairs_to_compare
from response_feedback.rules.fleet.sentences import finding_sentence
from response_feedback.rules.fleet.shortage import as_compared, shortage
from response_feedback.rules.fleet.spending import ArmCosts
from response_feedback.rules.fleet.strata import ByStratum, ByUser, by_arm, pooled, thumbs_in
from response_feedback.rules.fleet.tallies import Tallies
from response_feedback.rules.fleet.traffic import TrafficTallies

MOST_FOR_ONE_FINDING = 0.02  # Of the error rate.
# A false "better" or "no worse" keeps a bad change, and a false "worse" only delays a good one.
PART_FOR_WORSE = 0.75


class _Arm(NamedTuple):
    key: str
    n: int
    strata: ByStratum[ByUser]
    by_user: ByUser
    raw: DownRate


class _Pair(NamedTuple):
    dimension: Dimension
    arm: _Arm
    reference: _Arm
    comparison: Comparison | None
    saving: Saving | None


def findings(
    question: Scope,
    tallies: Tallies,
    traffic: TrafficTallies | None,
    baselines: Mapping[Dimension, str],
    minimum_n: int,
) -> list[Finding]:
    pairs = [
        pair
        for name in question.merged_dimensions
        for pair in _pairs(
            name,
            tallies,
            costs_of(name, question, tallies, traffic, minimum_n),
            baselines.get(name),
        )
    ]
    # Those with too few thumbs get no verdict, so they take no share of the error rate.
    judged = sum(1 for one in pairs if one.comparison and one.comparison.has_enough(minimum_n))
    found = [_finding(pair, judged, question.margin, minimum_n) for pair in pairs]
    return sorted(found, key=_importance)


def costs_of(
    name: Dimension,
    question: Scope,
    tallies: Tallies,
    traffic: TrafficTallies | None,
    minimum_n: int,
) -> ArmCosts:
    names = question.cell_dimensions()
    every_answer = traffic.spending.by_arm(names, name) if traffic else {}
    return ArmCosts(tallies.spending.by_arm(names, name), every_answer, minimum_n)


def _pairs(
    name: Dimension, tallies: Tallies, costs: ArmCosts, baseline: str | None
) -> Iterator[_Pair]:
    breakdown, merged = breakdown_for(name), declaration(name).merged
    arms = by_arm(breakdown, tallies.cells[breakdown], name)
    sizes = {key: thumbs_in(strata) for key, strata in arms.items()}
    listed = tallies.arms_of(name)

    @cache
    def arm(key: str) -> _Arm:
        by_user = pooled(group.by_user for raw, group in listed.items() if merged(raw) == key)
        return _Arm(key, sizes[key], arms[key], by_user, DownRate(by_user))

    for key, reference in pairs_to_compare(name, sizes, costs, baseline and merged(baseline)):
        comparison = compare(arms[key], arms[reference])
        yield _Pair(name, arm(key), arm(reference), comparison, costs.saving(key, reference))


def _finding(pair: _Pair, judged: int, margin_points: float, minimum_n: int) -> Finding:
    dimension, arm, reference, comparison, saving = pair
    margin, gap, raw = margin_points / 100, None, None
    if comparison and comparison.has_enough(minimum_n):
        gap = _interval(comparison, judged)
        raw = Difference.of(difference(arm.raw, reference.raw, judged))
    adjusted = Difference.of(gap) if gap else None
    is_reversed = bool(adjusted and raw and adjusted.value * raw.value < 0)
    decided = cast(FindingVerdict, verdict(gap, margin)) if gap else "unclear"
    short = None
    if decided == "unclear":
        short = shortage(comparison, {arm.key: arm.n, reference.key: reference.n}, minimum_n)
    of_arm, of_reference = as_compared(comparison, (arm.strata, reference.strata), minimum_n)
    finding = Finding(
        dimension=dimension,
        arm=arm.key,
        reference=reference.key,
        verdict=decided,
        difference=adjusted,
        raw_difference=raw,
        within=list(declaration(dimension).within),
        reversed=is_reversed,
        reversed_by=_cause_of_reversal(pair) if is_reversed else None,
        saving=saving,
        of_arm=of_arm,
        of_reference=of_reference,
        short=short,
        thumbs_needed=_thumbs_needed(pair, short, gap, margin, minimum_n),
    )
    return finding.model_copy(update={"sentence": finding_sentence(finding, margin_points)})


def _interval(comparison: Comparison, judged: int) -> Interval:
    alpha = min(ALPHA / judged, MOST_FOR_ONE_FINDING)
    # An interval spends half of its error rate on each end.
    low = comparison.interval(2 * alpha * PART_FOR_WORSE).low
    high = comparison.interval(2 * alpha * (1 - PART_FOR_WORSE)).high
    return Interval(comparison.value, low, high)


def _cause_of_reversal(pair: _Pair) -> Literal["mix", "heavyRaters"]:
    capped_only = compare({(): pair.arm.by_user}, {(): pair.reference.by_user})
    assert capped_only
    assert pair.comparison
    return "heavyRaters" if capped_only.value * pair.comparison.value > 0 else "mix"


def _thumbs_needed(
    pair: _Pair, short: Shortage | None, gap: Interval | None, margin: float, minimum_n: int
) -> int | None:
    if not (short and short.of == "thumbs" and pair.comparison):
        return None
    side = pair.comparison.arm if short.arm == pair.arm.key else pair.comparison.reference
    return thumbs_needed(gap, margin, side.n, at_least=1) if gap else minimum_n - side.n


def _importance(finding: Finding) -> tuple[int, float, str, str]:
    """Harm first, by the downs that it surely caused. Then what is safe, by what it saves."""
    gap, saving, n = finding.difference, finding.saving, finding.of_arm.n
    if gap is None:
        rank, weight = 3, float(n)
    elif finding.verdict == "worse":
        rank, weight = 0, gap.low * n
    elif finding.verdict == "unclear":
        rank, weight = 2, gap.value * n
    else:
        rank, weight = 1, saving.per_answer_usd * saving.n if saving else 0
    return rank, -weight, finding.dimension, finding.arm
