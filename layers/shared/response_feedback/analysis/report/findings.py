"""The report's findings: each arm against its reference, with one error rate for them all."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from response_feedback.analysis.comparison import Comparer, Comparison, Strata
from response_feedback.analysis.dimensions import PERIOD, Dimension, declaration
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.guardrails import breaches, rates_that_look_worse
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Difference, Shortage
from response_feedback.analysis.question import Scope
from response_feedback.analysis.report.models import Finding, Reversal
from response_feedback.analysis.report.references import pairs_for_the_unrated, pairs_to_compare
from response_feedback.analysis.report.summary import (
    Voice,
    advice,
    does_harm,
    lead_measure,
    plain_line,
)
from response_feedback.analysis.report.wording import finding_sentence
from response_feedback.analysis.shortage import thumbs_for_one_side
from response_feedback.analysis.statistics.fixed_horizon import fixed_horizon_interval
from response_feedback.analysis.statistics.intervals import (
    Interval,
    Share,
    Verdict,
    raw_difference,
    thumbs_needed,
    verdict,
)
from response_feedback.analysis.statistics.two_rates import Size, TwoRates
from response_feedback.analysis.sums.groups import Groups
from response_feedback.analysis.sums.pairs import Pair, compare
from response_feedback.analysis.sums.scores import Agreements
from response_feedback.analysis.thumbs_verdict import thumbs_verdict

NO_THUMBS = Share(users=0, n=0, hits=0, squared_sizes=0, squared_influences=0)


class _Pairing(NamedTuple):
    comparer: Comparer
    strata: Strata
    plain_rates: tuple[Share, Share]  # Of all their thumbs.
    codes: tuple[int, int] | None  # None unless both have thumbs.


def findings(
    question: Scope,
    loaded: Loaded,
    groups: Groups,
    baselines: Mapping[Dimension, str],
    agreements: Agreements,
    minimum_n: int,
    has_time: Callable[[], bool],
) -> tuple[list[Finding], list[Dimension]]:
    """Also returns the dimensions for which the time ran out."""
    # The fewer strata a dimension has, the quicker it is.
    names = sorted(question.dimensions, key=lambda name: len(declaration(name).within))
    names = [name for name in names if len(loaded.arms.columns[name].codes) > 1]
    of_dimension = {}
    for name in names:
        comparer = Comparer(question, loaded, name, minimum_n, agreements)
        of_dimension[name] = list(
            _pairings(comparer, question, loaded, groups, baselines.get(name))
        )
    estimates = compare(
        loaded.engine, [one.strata.pair for some in of_dimension.values() for one in some]
    )
    finished = {
        name: [(one, next(estimates)) for one in of_dimension[name]]
        for name in takewhile(lambda _: has_time(), names)
    }
    done = [pair for some in finished.values() for pair in some]
    influences = groups.shared_influences(one.codes for one, _ in done if one.codes)
    # Those with too few thumbs get no verdict, so they take no share of the error rate.
    judged = sum(1 for _, rates in done if rates and rates.has_enough(minimum_n))
    found = []
    for one, rates in done:
        influence = influences[one.codes] if one.codes else 0
        found.append((one.strata, _finding(one, rates, influence, judged, question, minimum_n)))
    voice = Voice(question.local_split)
    worded = [_worded(one, question.margin, voice) for one in _with_reversals(loaded.engine, found)]
    return sorted(worded, key=_importance), [name for name in names if name not in finished]


def _worded(finding: Finding, margin_points: float, voice: Voice) -> Finding:
    finding = finding.model_copy(update={"does_harm": does_harm(finding)})
    words = {
        "lead_measure": lead_measure(finding),
        "summary": plain_line(finding, voice),
        "advice": advice(finding, voice),
        "sentence": finding_sentence(finding, margin_points, voice),
    }
    return finding.model_copy(update=words)


def _pairings(
    comparer: Comparer,
    question: Scope,
    loaded: Loaded,
    groups: Groups,
    baseline: str | None,
) -> Iterator[_Pairing]:
    """An arm that nobody rated gets a finding only from a breach, or from its scores."""
    name, column = comparer.dimension, loaded.arms.columns[comparer.dimension]
    rates = {key: group.rate for key, group in groups.of(column).items()}
    sizes = {key: rate.n for key, rate in rates.items()}
    for arms in (
        rated := pairs_to_compare(name, sizes, comparer.costs, baseline, question.calendar)
    ):
        plain_rates = rates[arms[0]], rates[arms[1]]
        codes = column.codes[arms[0]], column.codes[arms[1]]
        yield _Pairing(comparer, comparer.strata(*arms), plain_rates, codes)
    answers = {key: spend.all_answers for key, spend in comparer.costs.every_answer.items()}
    for arms in pairs_for_the_unrated(name, answers, sizes, rated):
        is_scored = any(one.shown.difference for one in comparer.scores(*arms))
        if is_scored or breaches(comparer.guardrails.of(*arms)):
            plain_rates = NO_THUMBS, rates.get(arms[1], NO_THUMBS)
            yield _Pairing(comparer, comparer.strata(*arms), plain_rates, None)


def _finding(
    pairing: _Pairing,
    rates: TwoRates | None,
    shared_influence: float,
    judged: int,
    question: Scope,
    minimum_n: int,
) -> Finding:
    comparer, strata, plain_rates, _ = pairing
    sizes = [Size(rate.n, rate.users) for rate in plain_rates]
    interval = partial(fixed_horizon_interval, findings=judged)
    compared = comparer.compare(strata, rates, sizes, interval)
    margin, gap = question.margin / 100, compared.difference
    adjusted = gap and Difference.of(gap)
    raw = gap and Difference.of(raw_difference(*plain_rates, shared_influence, judged))
    by_thumbs = thumbs_verdict(gap, compared.of_candidate, question.margin)
    decided: Verdict = (
        "worse" if by_thumbs == "slightlyWorse" or compared.is_breached else by_thumbs
    )
    scores = [one.shown for one in compared.scores]
    if worse_by_score := decided == "unclear" and any(one.is_vouched_worse for one in scores):
        decided = "worse"
    short, needed = None, None
    if decided == "unclear":
        short, needed = _lack(compared, strata, rates, interval, margin, minimum_n)
    if decided in ("better", "noWorse") and rates_that_look_worse(compared.guardrails):
        decided = "unclear"
    return Finding(
        dimension=comparer.dimension,
        arm=strata.candidate,
        reference=strata.control,
        verdict=decided,
        thumbs_verdict=by_thumbs,
        slightly_worse=by_thumbs == "slightlyWorse" and not compared.is_breached,
        difference=adjusted,
        raw_difference=raw,
        within=list(declaration(comparer.dimension).within),
        reversed=bool(adjusted and raw and adjusted.value * raw.value < 0),
        reversed_by=None,
        saving=compared.saving,
        of_arm=compared.of_candidate,
        of_reference=compared.of_control,
        left_out=compared.left_out,
        worse_by_score=worse_by_score,
        guardrails=compared.guardrails,
        scores=scores,
        durations=compared.durations,
        warnings=compared.warnings,
        short=short,
        thumbs_needed=needed,
        ended=compared.ended,
    )


def _lack(
    compared: Comparison,
    strata: Strata,
    rates: TwoRates | None,
    interval: Callable[[TwoRates], Interval],
    margin: float,
    minimum_n: int,
) -> tuple[Shortage, int | None]:
    """Also how many more thumbs would do, which is never asked of an arm that has ended."""
    short, gap, ended = compared.shortage, compared.difference, compared.ended
    arms = strata.candidate, strata.control
    if not rates or short.of == "overlap":
        return short, None
    n = rates[arms.index(short.arm)].n
    if not ended:
        needed = thumbs_needed(gap, margin, n, at_least=1) if gap else minimum_n - n
        return short, needed if short.of == "thumbs" else None
    # Within the same days, the other arm's new thumbs would have no counterpart.
    can_grow = len(ended) == 1 and not strata.by_work_and_time
    if can_grow and rates[arms.index(ended[0])].has_enough(minimum_n):
        place = 1 - arms.index(ended[0])
        if not gap:
            return short, minimum_n - n if short.of == "thumbs" else None
        if more := thumbs_for_one_side(
            rates, place, lambda later: verdict(interval(later), margin) != "unclear"
        ):
            return Shortage(arm=arms[place], of="thumbs"), more
    return short if short.arm in ended else Shortage(arm=ended[0], of="thumbs"), None


def _with_reversals(engine: Engine, found: list[tuple[Strata, Finding]]) -> Iterator[Finding]:
    """Of the adjustments, taken in turn, the first that reverses a difference is the cause."""
    steps = [_adjustments(strata) if one.reversed else [] for strata, one in found]
    # The last gave the finding's own difference.
    compared = compare(engine, [pair for some in steps for _, pair in some[:-1]])
    for (_, one), some in zip(found, steps, strict=True):
        gaps = [(cause, next(compared)) for cause, _ in some[:-1]]
        value = one.difference.value if one.difference else 0
        causes = (cause for cause, gap in gaps if gap and gap.value * value > 0)
        yield one.model_copy(update={"reversed_by": next(causes, some[-1][0])}) if some else one


def _adjustments(strata: Strata) -> list[tuple[Reversal, Pair]]:
    steps: list[tuple[Reversal, Pair]] = [("heavyRaters", strata.by_work._replace(within=()))]
    if strata.by_work.within:
        steps.append(("mix", strata.by_work))
    if strata.by_work_and_time:
        steps.append(("time", strata.by_work_and_time))
    return steps


def _importance(finding: Finding) -> tuple[int, float, str, str]:
    """The split that was asked for, breaches, harm by the downs it surely caused, then savings."""
    gap, saving, n = finding.difference, finding.saving, finding.of_arm.n
    if finding.dimension == PERIOD:
        rank, weight = -2, 0.0
    elif breached := breaches(finding.guardrails):
        rank, weight = -1, max(one.least_harm for one in breached)
    elif finding.worse_by_score:
        rank, weight = 0, max(one.least_harm for one in finding.scores if one.is_vouched_worse) * n
    elif gap is None:
        rank, weight = 3, float(n)
    elif finding.verdict == "worse":
        rank, weight = 0, gap.low * n
    elif finding.verdict == "unclear":
        rank, weight = 2, gap.value * n
    else:
        rank, weight = 1, saving.per_answer_usd * saving.n if saving and saving.is_clear else 0
    return rank, -weight, finding.dimension, finding.arm
