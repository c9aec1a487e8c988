"""The report's findings: each arm against its reference, with one error rate for them all."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple, cast

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.models import Difference, Saving
from response_feedback.analysis.question import Scope
from response_feedback.analysis.report.models import Finding, FindingVerdict
from response_feedback.analysis.report.references import pairs_to_compare
from response_feedback.analysis.report.wording import finding_sentence
from response_feedback.analysis.shortage import as_compared, shortage
from response_feedback.analysis.statistics.comparison import Comparison
from response_feedback.analysis.statistics.intervals import (
    ALPHA,
    Interval,
    Share,
    raw_difference,
    thumbs_needed,
    verdict,
)
from response_feedback.analysis.sums.groups import Groups
from response_feedback.analysis.sums.pairs import Pair, compare
from response_feedback.analysis.sums.spend import arm_costs, strata_of

MOST_FOR_ONE_FINDING = 0.02  # Of the error rate.
# A false "better" or "no worse" keeps a bad change, and a false "worse" only delays a good one.
PART_FOR_WORSE = 0.75


class _Arm(NamedTuple):
    key: str
    code: int
    rate: Share


class _Contest(NamedTuple):
    dimension: Dimension
    arm: _Arm
    reference: _Arm
    pair: Pair
    saving: Saving | None

    @property
    def codes(self) -> tuple[int, int]:
        return self.arm.code, self.reference.code


def findings(
    question: Scope,
    loaded: Loaded,
    groups: Groups,
    baselines: Mapping[Dimension, str],
    minimum_n: int,
    has_time: Callable[[], bool],
) -> tuple[list[Finding], list[Dimension]]:
    """Also the dimensions for which the time ran out."""
    # The fewer strata a dimension has, the quicker it is.
    names = sorted(question.dimensions, key=lambda name: len(declaration(name).within))
    contests = [
        one
        for name in names
        for one in _contests(name, question, loaded, groups, baselines.get(name), minimum_n)
    ]
    pulls = groups.shared_pulls(one.codes for one in contests)
    comparisons, done = compare(loaded.engine, [one.pair for one in contests]), []
    for contest in contests:
        if not has_time():
            break
        done.append((contest, next(comparisons)))
    # Those with too few thumbs get no verdict, so they take no share of the error rate.
    judged = sum(1 for _, comparison in done if comparison and comparison.has_enough(minimum_n))
    found = [
        _finding(
            loaded.engine, one, comparison, pulls[one.codes], judged, question.margin, minimum_n
        )
        for one, comparison in done
    ]
    unfinished = dict.fromkeys(one.dimension for one in contests[len(done) :])
    return sorted(found, key=_importance), list(unfinished)


def _contests(
    name: Dimension,
    question: Scope,
    loaded: Loaded,
    groups: Groups,
    baseline: str | None,
    minimum_n: int,
) -> Iterator[_Contest]:
    column, within = loaded.arms.merged[name], strata_of(name, loaded.arms)
    arms = {key: _Arm(key, column.codes[key], one.rate) for key, one in groups.of(column).items()}
    if len(arms) < 2:
        return
    costs, sizes = arm_costs(loaded, name, minimum_n), {key: arms[key].rate.n for key in arms}
    baseline = baseline and declaration(name).merged(baseline)
    for key, reference in pairs_to_compare(name, sizes, costs, baseline, question.calendar):
        pair = Pair(column.holds(key), column.holds(reference), within)
        yield _Contest(name, arms[key], arms[reference], pair, costs.saving(key, reference))


def _finding(
    engine: Engine,
    contest: _Contest,
    comparison: Comparison | None,
    shared_pull: float,
    judged: int,
    margin_points: float,
    minimum_n: int,
) -> Finding:
    dimension, arm, reference, pair, saving = contest
    margin, gap, raw = margin_points / 100, None, None
    if comparison and comparison.has_enough(minimum_n):
        gap = _interval(comparison, judged)
        raw = Difference.of(raw_difference(arm.rate, reference.rate, shared_pull, judged))
    adjusted = Difference.of(gap) if gap else None
    is_reversed = bool(adjusted and raw and adjusted.value * raw.value < 0)
    decided = cast(FindingVerdict, verdict(gap, margin)) if gap else "unclear"
    of_arm, of_reference = as_compared(comparison, (arm.rate, reference.rate), minimum_n)
    short = needed = None
    if decided == "unclear":
        short = shortage(comparison, {arm.key: of_arm.n, reference.key: of_reference.n}, minimum_n)
        if comparison and short.of == "thumbs":
            n = of_arm.n if short.arm == arm.key else of_reference.n
            needed = thumbs_needed(gap, margin, n, at_least=1) if gap else minimum_n - n
    finding = Finding(
        dimension=dimension,
        arm=arm.key,
        reference=reference.key,
        verdict=decided,
        difference=adjusted,
        raw_difference=raw,
        within=list(declaration(dimension).within),
        reversed=is_reversed,
        reversed_by=_cause_of_reversal(engine, pair, gap) if gap and is_reversed else None,
        saving=saving,
        of_arm=of_arm,
        of_reference=of_reference,
        short=short,
        thumbs_needed=needed,
    )
    return finding.model_copy(update={"sentence": finding_sentence(finding, margin_points)})


def _interval(comparison: Comparison, judged: int) -> Interval:
    alpha = min(ALPHA / judged, MOST_FOR_ONE_FINDING)
    # An interval spends half of its error rate on each end.
    low = comparison.interval(2 * alpha * PART_FOR_WORSE).low
    high = comparison.interval(2 * alpha * (1 - PART_FOR_WORSE)).high
    return Interval(comparison.value, low, high)


def _cause_of_reversal(engine: Engine, pair: Pair, gap: Interval) -> Literal["mix", "heavyRaters"]:
    # Without strata, all that differs from the raw figure is the cap on each user's weight.
    (capped,) = compare(engine, [Pair(pair.arm, pair.reference)]) if pair.within else [gap]
    return "heavyRaters" if capped and capped.value * gap.value > 0 else "mix"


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
