"""Guardrails in words: those that are breached, those that lack proof, and those not checked."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil

from response_feedback.analysis.as_typed import LARGEST_RATIO
from response_feedback.analysis.guardrails import (
    LEAST_ANSWERS,
    LEAST_USERS,
    Guardrail,
    Ratio,
    breaches,
)
from response_feedback.analysis.measures import COST, FAILED, Unit, measure_named
from response_feedback.analysis.models import Caution
from response_feedback.analysis.wording import (
    difference_phrase,
    for_one_answer,
    level_phrase,
    listed,
    percent,
    rounded,
)

OTHER_HOURS = "They did not run in the same hours, so time may be the cause."


def breach_sentences(guardrails: Sequence[Guardrail], subject: str, control: str) -> list[str]:
    breached, sentences = breaches(guardrails), []
    for one in breached:
        sentences.append(f"{subject} breached a guardrail: {_figures(one, control)}.")
        sentences += filter(None, [measure_named(one.measure).means])
        if one.ratio:
            wider = ceil(one.ratio.value * 11) / 10  # This leaves a tenth for chance.
            limit = f"{wider:g}x" if wider <= LARGEST_RATIO else "off"
            setting = f"the {one.measure} limit (`--max-{one.measure}`)"
            sentences.append(f"To allow that, set {setting} to {limit}.")
    if not all(one.same_hours for one in breached):
        sentences.append(OTHER_HOURS)
    return sentences


def said_once(sentences: Sequence[str], warnings: Iterable[Caution]) -> list[str]:
    """A warning that the arms were compared across time says the same of their breaches."""
    is_warned = any(one.code == "beforeAfter" for one in warnings)
    return [one for one in sentences if not (is_warned and one == OTHER_HOURS)]


def doubt_sentences(guardrails: Sequence[Guardrail], control: str) -> Iterator[str]:
    """These say why each guardrail that lacks proof does so."""
    doubted = [one for one in guardrails if one.lacks_proof]
    for one in doubted:
        if one.status == "looksWorse":
            yield f"A guardrail looks worse than is allowed: {_figures(one, control)}."
        elif one.status == "unclear":
            yield f"A guardrail may still be beyond the margin: {_figures(one, control)}."
    if few := _named(doubted, "tooFew"):
        needed = f"{LEAST_ANSWERS} answers from {LEAST_USERS} users on each side"
        yield f"It takes {needed} to judge: {few}."
    yield from one_sided_sentences(doubted)


def one_sided_sentences(guardrails: Sequence[Guardrail]) -> Iterator[str]:
    if lacking := _named(guardrails, "oneSided"):
        yield f"Only one side's answers record: {lacking}. Record both sides in the same way."
    if any(one.measure == COST.name and one.status == "oneSided" for one in guardrails):
        yield "A model that has no list price needs the recorder's `prices`, or no cost limit."


def unchecked_sentences(guardrails: Sequence[Guardrail]) -> Iterator[str]:
    """What a keep does not vouch for."""
    if any(one.status == "notRead" for one in guardrails):
        yield "Failures were not checked, as the answers could not be read."
    if any(one.measure == FAILED.name and one.status == "notTracked" for one in guardrails):
        yield "Failures were not checked."
    if untracked := _named(guardrails, "notTracked"):
        yield f"These guardrails are not tracked: {untracked}."


def amount(value: float, unit: Unit) -> str:
    if unit == "usd":
        return for_one_answer(value)
    return f"{rounded(value / 1000, 1):,} s" if value >= 1000 else f"{rounded(value, 0)} ms"


def ratio_phrase(ratio: Ratio, times: str = " times") -> str:
    value, low, high = (f"{rounded(one, 2):,}" for one in (ratio.value, ratio.low, ratio.high))
    return f"{value}{times} ({low} to {high})"


def _figures(guardrail: Guardrail, control: str) -> str:
    measure = measure_named(guardrail.measure)
    if ratio := guardrail.ratio:
        of_candidate, of_control = (
            f"{amount(side.mean, ratio.unit)} (n={side.n:,})"
            for side in (ratio.of_candidate, ratio.of_control)
        )
        return (
            f"its mean answer {measure.words} {of_candidate} against {of_control} for {control}, "
            f"which is {ratio_phrase(ratio)}, where {ratio.limit:g} is the limit"
        )
    candidate, other, gap = guardrail.of_candidate, guardrail.of_control, guardrail.difference
    if not (candidate and other and gap):
        return guardrail.label
    return (
        f"{level_phrase(measure, candidate.rate, 'its answers')} (n={candidate.n:,}) against "
        f"{percent(other.rate)} for {control} (n={other.n:,}), {difference_phrase(gap)}"
    )


def _named(guardrails: Sequence[Guardrail], status: str) -> str:
    names = [one.label.lower() for one in guardrails if one.status == status]
    return listed(names) if names else ""
