"""Reasons to doubt a comparison of two arms, in a finding and in a decision alike.

Their sentences give the arm's figure and then the reference's, and name neither.
"""

from collections.abc import Iterator, Sequence
from math import sqrt

from response_feedback.analysis.dimensions import PERIOD, Dimension
from response_feedback.analysis.guardrails import Guardrail
from response_feedback.analysis.measures import Measure, measure_named
from response_feedback.analysis.models import Caution, LeftOut
from response_feedback.analysis.savings import SLIGHT_SHARE, ArmSpend, are_unpriced
from response_feedback.analysis.statistics.guardrails import PlainMean
from response_feedback.analysis.statistics.intervals import ALPHA, t_for_users
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.wording import counted, dollars, level_phrase, percent

BEFORE_AFTER = "The two were mostly not in use on the same days, so time may be the cause."
AT_THE_SPLIT = "Anything else that changed at that time may be the cause."
MUCH_LEFT_OUT, MOST_LEFT_OUT = 0.1, 0.5  # Of the arm's thumbs.


def left_out_of(comparison: TwoRates | None, thumbs: Sequence[int]) -> LeftOut:
    of_candidate, of_control = (side.n for side in comparison) if comparison else (0, 0)
    return LeftOut(candidate=thumbs[0] - of_candidate, control=thumbs[1] - of_control)


def is_mostly_left_out(compared: int, thumbs: int) -> bool:
    """Then what was compared says too little of the arm for it to be called safe."""
    return thumbs - compared > MOST_LEFT_OUT * thumbs


def of_thumbs(
    dimension: Dimension, left_out: LeftOut, thumbs: Sequence[int], *, before_after: bool
) -> Iterator[Caution]:
    """`thumbs` are all of each arm's."""
    if before_after:
        yield Caution(
            code="beforeAfter", sentence=AT_THE_SPLIT if dimension == PERIOD else BEFORE_AFTER
        )
    if all(thumbs) and left_out.candidate > MUCH_LEFT_OUT * thumbs[0]:
        yield Caution(
            code="leftOut",
            sentence=f"{left_out.candidate:,} of its {counted(thumbs[0], 'thumb')} "
            f"{'was' if left_out.candidate == 1 else 'were'} left out, as the "
            "other side had no rated answer to the same kind of work at the same time.",
        )


def of_guardrail(one: Guardrail, overall: PlainMean, margin: float) -> Iterator[Caution]:
    """Harm where the other arm was absent breaches nothing, but must not pass in silence."""
    compared, measure = one.of_candidate, measure_named(one.measure)
    if compared and one.status != "breached":
        is_much = overall.n - compared.n > MUCH_LEFT_OUT * overall.n
        least = overall.value - t_for_users(overall.effective_users, ALPHA) * sqrt(overall.variance)
        if is_much and least - measure.level(compared.rate) > margin:
            level = level_phrase(measure, measure.level(overall.value), "all its answers")
            yield Caution(
                code="leftOut",
                sentence=f"{level} (n={overall.n:,}), but {'only ' * (measure.worse == 'higher')}"
                f"{percent(compared.rate)} of the {compared.n:,} that had a counterpart, "
                "on which the guardrail rests.",
            )


def of_harm_in_no_arm(
    measure: Measure, lost: float, answers: int, margin: float
) -> Iterator[Caution]:
    """`lost` bad answers are in no arm, and could all be those of the one that has `answers`."""
    if lost > margin * (answers + lost):
        yield Caution(
            code="noArm",
            sentence=f"{lost:,.0f} answers that {measure.words} are on no side, beside its own "
            f"{answers:,}, and could be its doing. Record the side before the call is made.",
        )


def of_costs(dimension: Dimension, spends: Sequence[ArmSpend]) -> Iterator[Caution]:
    if are_unpriced(spends):
        unknown = (f"{one.answers - one.cost_n:,} of {one.answers:,}" for one in spends)
        spent = (
            "not tracked" if one.known_usd is None else dollars(one.known_usd * one.stands_for)
            for one in spends
        )
        counts = " against ".join(unknown)
        said = f"No saving is given, as too many answers have no known cost: {counts}."
        if any(one.known_usd is not None for one in spends):
            said += f" The known spend is {' against '.join(spent)}."
        yield Caution(code="unpriced", sentence=said)
    elif any(one.estimated > SLIGHT_SHARE * one.cost_n for one in spends):
        estimated = (f"{one.estimated:,} of {one.cost_n:,}" for one in spends)
        yield Caution(
            code="estimated",
            sentence="The dollars can mislead, as some answers' costs are estimates: "
            f"{' against '.join(estimated)}.",
        )
    is_mixed = any(one.several_models > SLIGHT_SHARE * one.answers for one in spends)
    if dimension == "model" and is_mixed:
        mixed = (f"{one.several_models:,} of {one.answers:,}" for one in spends)
        yield Caution(
            code="mixedModels",
            sentence=f"Some answers used several models: {' against '.join(mixed)}. Each counts "
            "wholly under one, so the dollars can mislead. Compare by an experiment's own flag.",
        )
