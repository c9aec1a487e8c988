"""The report's findings: each arm against its reference, with one error rate for them all."""

from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile
from typing import cast

from response_feedback.analysis.cautions import (
    is_mostly_left_out,
    left_out_of,
    of_costs,
    of_thumbs,
)
from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.guardrails import breaches
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.models import Difference
from response_feedback.analysis.question import Scope
from response_feedback.analysis.report.contests import Contest, contests
from response_feedback.analysis.report.models import Finding, FindingVerdict, Reversal
from response_feedback.analysis.report.wording import finding_sentence
from response_feedback.analysis.shortage import as_compared, shortage
from response_feedback.analysis.statistics.fixed_horizon import fixed_horizon_interval
from response_feedback.analysis.statistics.intervals import raw_difference, thumbs_needed, verdict
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.sums.groups import Groups
from response_feedback.analysis.sums.pairs import Pair, compare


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
    names = [name for name in names if _has_arms_to_compare(loaded, name)]
    of_dimension = {
        name: list(contests(name, question, loaded, groups, baselines.get(name), minimum_n))
        for name in names
    }
    every = [one for some in of_dimension.values() for one in some]
    compared = compare(loaded.engine, [one.at_the_same_time or one.like_for_like for one in every])
    finished = {
        name: [(one, next(compared)) for one in of_dimension[name]]
        for name in takewhile(lambda _: has_time(), names)
    }
    done = [pair for some in finished.values() for pair in some]
    influences = groups.shared_influences(one.codes for one, _ in done if one.codes)
    # Those with too few thumbs get no verdict, so they take no share of the error rate.
    judged = sum(1 for _, comparison in done if comparison and comparison.has_enough(minimum_n))
    found = []
    for one, comparison in done:
        influence = influences[one.codes] if one.codes else 0
        found.append(
            (one, _finding(one, comparison, influence, judged, question.margin, minimum_n))
        )
    worded = [
        one.model_copy(update={"sentence": finding_sentence(one, question.margin)})
        for one in _with_reversals(loaded.engine, found)
    ]
    return sorted(worded, key=_importance), [name for name in names if name not in finished]


def _has_arms_to_compare(loaded: Loaded, name: Dimension) -> bool:
    traffic = loaded.snapshot.traffic
    return len(loaded.arms.merged[name].codes) > 1 or bool(traffic and name in traffic.by_hour)


def _finding(
    contest: Contest,
    comparison: TwoRates | None,
    shared_influence: float,
    judged: int,
    margin_points: float,
    minimum_n: int,
) -> Finding:
    margin, gap, raw = margin_points / 100, None, None
    if comparison and comparison.has_enough(minimum_n):
        gap = fixed_horizon_interval(comparison, judged)
        raw = Difference.of(raw_difference(*contest.rates, shared_influence, judged))
    adjusted = Difference.of(gap) if gap else None
    is_reversed = bool(adjusted and raw and adjusted.value * raw.value < 0)
    of_arm, of_reference = as_compared(comparison, contest.rates, minimum_n)
    thumbs = [rate.n for rate in contest.rates]
    decided = cast(FindingVerdict, verdict(gap, margin)) if gap else "unclear"
    is_partial = is_mostly_left_out(of_arm.n, thumbs[0])
    is_slight = bool(decided == "worse" and gap and gap.high < margin and not is_partial)
    if breaches(contest.guarded.guardrails):
        decided, is_slight = "worse", False
    elif is_partial and decided != "worse":
        decided = "unclear"
    short = needed = None
    if decided == "unclear":
        sizes = dict(zip((contest.arm, contest.reference), thumbs, strict=True))
        short = shortage(comparison, sizes, minimum_n)
        if comparison and short.of == "thumbs":
            n = of_arm.n if short.arm == contest.arm else of_reference.n
            needed = thumbs_needed(gap, margin, n, at_least=1) if gap else minimum_n - n
    left_out = left_out_of(comparison, thumbs)
    return Finding(
        dimension=contest.dimension,
        arm=contest.arm,
        reference=contest.reference,
        verdict=decided,
        slightly_worse=is_slight,
        difference=adjusted,
        raw_difference=raw,
        within=list(declaration(contest.dimension).within),
        reversed=is_reversed,
        reversed_by=None,
        saving=contest.saving,
        of_arm=of_arm,
        of_reference=of_reference,
        left_out=left_out,
        guardrails=contest.guarded.guardrails,
        durations=contest.guarded.durations,
        warnings=[
            *of_thumbs(left_out, thumbs, before_after=not contest.at_the_same_time),
            *contest.guarded.warnings,
            *of_costs(contest.dimension, contest.spends),
        ],
        short=short,
        thumbs_needed=needed,
    )


def _with_reversals(engine: Engine, found: list[tuple[Contest, Finding]]) -> Iterator[Finding]:
    """Of the adjustments, taken in turn, the first that reverses a difference is the cause."""
    steps = [_adjustments(contest) if one.reversed else [] for contest, one in found]
    # The last gave the finding's own difference.
    compared = compare(engine, [pair for some in steps for _, pair in some[:-1]])
    for (_, one), some in zip(found, steps, strict=True):
        gaps = [(cause, next(compared)) for cause, _ in some[:-1]]
        value = one.difference.value if one.difference else 0
        causes = (cause for cause, gap in gaps if gap and gap.value * value > 0)
        yield one.model_copy(update={"reversed_by": next(causes, some[-1][0])}) if some else one


def _adjustments(contest: Contest) -> list[tuple[Reversal, Pair]]:
    pair = contest.like_for_like
    steps: list[tuple[Reversal, Pair]] = [("heavyRaters", pair._replace(within=()))]
    if pair.within:
        steps.append(("mix", pair))
    if contest.at_the_same_time:
        steps.append(("time", contest.at_the_same_time))
    return steps


def _importance(finding: Finding) -> tuple[int, float, str, str]:
    """The split that was asked for, breaches, harm by the downs it surely caused, then savings."""
    gap, saving, n = finding.difference, finding.saving, finding.of_arm.n
    if finding.dimension == "period":
        rank, weight = -2, 0.0
    elif breached := breaches(finding.guardrails):
        rank, weight = -1, max(one.difference.low for one in breached if one.difference)
    elif gap is None:
        rank, weight = 3, float(n)
    elif finding.verdict == "worse":
        rank, weight = 0, gap.low * n
    elif finding.verdict == "unclear":
        rank, weight = 2, gap.value * n
    else:
        rank, weight = 1, saving.per_answer_usd * saving.n if saving and saving.is_clear else 0
    return rank, -weight, finding.dimension, finding.arm
