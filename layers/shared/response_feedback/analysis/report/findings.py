"""The report's findings: each arm against its reference, with one error rate for them all."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple, cast

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.models import (
    Difference,
    Finding,
    FindingVerdict,
    Saving,
    Shortage,
)
from response_feedback.analysis.question import Scope, breakdown_for
from response_feedback.analysis.report.references import pairs_to_compare
from response_feedback.analysis.savings import ArmCosts
from response_feedback.analysis.shortage import as_compared, shortage
from response_feedback.analysis.statistics.comparison import Comparison, Raters, compare
from response_feedback.analysis.statistics.intervals import (
    ALPHA,
    Interval,
    difference,
    thumbs_needed,
    verdict,
)
from response_feedback.analysis.strata import ByStratum, ByUser, by_arm, pooled
from response_feedback.analysis.tallies import Group, Tallies
from response_feedback.analysis.traffic import TrafficTallies
from response_feedback.analysis.wording import finding_sentence

MOST_FOR_ONE_FINDING = 0.02  # Of the error rate.
# A false "better" or "no worse" keeps a bad change, and a false "worse" only delays a good one.
PART_FOR_WORSE = 0.75


class _Arm(NamedTuple):
    key: str
    whole: Group
    raters: Raters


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
    has_time: Callable[[], bool],
) -> tuple[list[Finding], list[Dimension]]:
    """Also the dimensions for which the time ran out."""
    pairs: list[_Pair] = []
    unfinished = []
    # The fewer strata a dimension has, the quicker it is.
    for name in sorted(question.merged_dimensions, key=lambda name: len(breakdown_for(name))):
        costs = costs_of(name, question, tallies, traffic, minimum_n)
        for compared in _pairs(name, tallies, costs, baselines.get(name)):
            if not has_time():
                unfinished.append(name)
                break
            pairs.append(compared())
    # Those with too few thumbs get no verdict, so they take no share of the error rate.
    judged = sum(1 for one in pairs if one.comparison and one.comparison.has_enough(minimum_n))
    found = [_finding(pair, judged, question.margin, minimum_n) for pair in pairs]
    return sorted(found, key=_importance), unfinished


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
) -> list[Callable[[], _Pair]]:
    """Each is worked out only when it is called."""
    breakdown, merged = breakdown_for(name), declaration(name).merged
    arms = by_arm(breakdown, tallies.cells[breakdown], name)
    under_each_id: dict[str, list[Group]] = defaultdict(list)
    for key, group in tallies.arms_of(name).items():
        under_each_id[merged(key)].append(group)
    whole = {key: _as_one(under_each_id[key]) for key in arms}

    @cache
    def arm(key: str) -> _Arm:
        return _Arm(key, whole[key], Raters(arms[key]))

    def pair(key: str, reference: str) -> _Pair:
        ours, theirs = arm(key), arm(reference)
        comparison = compare(ours.raters, theirs.raters)
        return _Pair(name, ours, theirs, comparison, costs.saving(key, reference))

    sizes = {key: group.rate.n for key, group in whole.items()}
    chosen = pairs_to_compare(name, sizes, costs, baseline and merged(baseline))
    return [partial(pair, key, reference) for key, reference in chosen]


def _as_one(groups: Sequence[Group]) -> Group:
    return groups[0] if len(groups) == 1 else Group(pooled(one.by_user for one in groups))


def _finding(pair: _Pair, judged: int, margin_points: float, minimum_n: int) -> Finding:
    dimension, arm, reference, comparison, saving = pair
    margin, gap, raw = margin_points / 100, None, None
    if comparison and comparison.has_enough(minimum_n):
        gap = _interval(comparison, judged)
        raw = Difference.of(difference(arm.whole.rate, reference.whole.rate, judged))
    adjusted = Difference.of(gap) if gap else None
    is_reversed = bool(adjusted and raw and adjusted.value * raw.value < 0)
    decided = cast(FindingVerdict, verdict(gap, margin)) if gap else "unclear"
    unstratified: list[ByStratum[ByUser]] = [{(): one.whole.by_user} for one in (arm, reference)]
    of_arm, of_reference = as_compared(comparison, unstratified, minimum_n)
    short = None
    if decided == "unclear":
        short = shortage(comparison, {arm.key: of_arm.n, reference.key: of_reference.n}, minimum_n)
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
    capped_only = compare(*(Raters({(): one.whole.by_user}) for one in (pair.arm, pair.reference)))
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
