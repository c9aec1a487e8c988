"""The report's findings: each arm against its reference, with one error rate for them all."""

from collections.abc import Callable, Mapping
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
from response_feedback.analysis.statistics.comparison import Comparison
from response_feedback.analysis.statistics.intervals import raw_difference, thumbs_needed, verdict
from response_feedback.analysis.statistics.one_look import interval_at_one_look
from response_feedback.analysis.sums.groups import Groups
from response_feedback.analysis.sums.pairs import compare


def findings(
    question: Scope,
    loaded: Loaded,
    groups: Groups,
    baselines: Mapping[Dimension, str],
    minimum_n: int,
    has_time: Callable[[], bool],
) -> tuple[list[Finding], list[Dimension]]:
    """Also the dimensions for which the time ran out."""
    engine, done, unfinished = loaded.engine, list[tuple[Contest, Comparison | None]](), []
    # The fewer strata a dimension has, the quicker it is.
    for name in sorted(question.dimensions, key=lambda name: len(declaration(name).within)):
        if not _has_arms_to_compare(loaded, name):
            continue
        if not has_time():
            unfinished.append(name)
            continue
        some = list(contests(name, question, loaded, groups, baselines.get(name), minimum_n))
        pairs = [one.at_the_same_time or one.like_for_like for one in some]
        done += zip(some, compare(engine, pairs), strict=True)
    pulls = groups.shared_pulls(one.codes for one, _ in done if one.codes)
    # Those with too few thumbs get no verdict, so they take no share of the error rate.
    judged = sum(1 for _, comparison in done if comparison and comparison.has_enough(minimum_n))
    found = []
    for one, comparison in done:
        pull = pulls[one.codes] if one.codes else 0
        found.append(_finding(engine, one, comparison, pull, judged, question.margin, minimum_n))
    return sorted(found, key=_importance), unfinished


def _has_arms_to_compare(loaded: Loaded, name: Dimension) -> bool:
    traffic = loaded.snapshot.traffic
    return len(loaded.arms.merged[name].codes) > 1 or bool(traffic and name in traffic.by_hour)


def _finding(
    engine: Engine,
    contest: Contest,
    comparison: Comparison | None,
    shared_pull: float,
    judged: int,
    margin_points: float,
    minimum_n: int,
) -> Finding:
    margin, gap, raw = margin_points / 100, None, None
    if comparison and comparison.has_enough(minimum_n):
        gap = interval_at_one_look(comparison, judged)
        raw = Difference.of(raw_difference(*contest.rates, shared_pull, judged))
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
    finding = Finding(
        dimension=contest.dimension,
        arm=contest.arm,
        reference=contest.reference,
        verdict=decided,
        slightly_worse=is_slight,
        difference=adjusted,
        raw_difference=raw,
        within=list(declaration(contest.dimension).within),
        reversed=is_reversed,
        reversed_by=_reversed_by(engine, contest, gap.value) if gap and is_reversed else None,
        saving=contest.saving,
        of_arm=of_arm,
        of_reference=of_reference,
        left_out=left_out,
        guardrails=contest.guarded.guardrails,
        durations=contest.guarded.durations,
        warnings=[
            *of_thumbs(left_out, thumbs, before_after=not contest.at_the_same_time),
            *of_costs(contest.dimension, contest.spends),
        ],
        short=short,
        thumbs_needed=needed,
    )
    return finding.model_copy(update={"sentence": finding_sentence(finding, margin_points)})


def _reversed_by(engine: Engine, contest: Contest, gap: float) -> Reversal:
    """Of the adjustments, taken one after another, the first that turns the difference round."""
    pair = contest.like_for_like
    capped, for_the_same_work = compare(engine, [pair._replace(within=()), pair])
    if capped and capped.value * gap > 0:
        return "heavyRaters"
    return "mix" if for_the_same_work and for_the_same_work.value * gap > 0 else "time"


def _importance(finding: Finding) -> tuple[int, float, str, str]:
    """Breaches, then harm by the downs that it surely caused, then the safe by what they save."""
    gap, saving, n = finding.difference, finding.saving, finding.of_arm.n
    if breached := breaches(finding.guardrails):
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
