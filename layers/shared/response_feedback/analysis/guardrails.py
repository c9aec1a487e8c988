"""Harm that needs no thumb to show: answers that fail, have tool errors or are slow."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from pydantic import Field

from response_feedback.analysis.models import Caution, Difference
from response_feedback.analysis.statistics.confidence_sequence import confidence_sequence
from response_feedback.analysis.statistics.intervals import ALPHA, quicker_to_show_harm
from response_feedback.analysis.statistics.two_rates import Side, TwoRates
from response_feedback.analysis.wording import difference_phrase, percent
from response_feedback.model import Output

GuardedMeasure = Literal["failed", "toolErrors", "slow"]
Status = Literal["breached", "holds", "tooFew", "notTracked"]

LEAST_ANSWERS, LEAST_USERS = 100, 20  # In each arm, for a guardrail to hold.
HARM: dict[GuardedMeasure, str] = {
    "failed": "failed",
    "toolErrors": "had a tool error",
    "slow": "were slow",
}


class GuardedRate(Output):
    rate: float = Field(description="Within the same hours and kinds of work.")
    n: int = Field(description="The answers that were compared.")


class Guardrail(Output):
    measure: GuardedMeasure
    status: Status
    of_candidate: GuardedRate | None = None
    of_control: GuardedRate | None = None
    difference: Difference | None = Field(
        default=None, description="Its interval holds however often it is looked at."
    )
    same_hours: bool | None = Field(
        default=None, description="False if the arms shared too few hours, so time may be a cause."
    )


class Duration(Output):
    n: int
    median_ms: int
    p95_ms: int


class Durations(Output):
    """An arm is null if none of its answers has a duration."""

    candidate: Duration | None
    control: Duration | None


class Guarded(NamedTuple):
    guardrails: list[Guardrail]
    durations: Durations | None
    warnings: list[Caution]


def judged(
    measure: GuardedMeasure,
    comparison: TwoRates,
    margin_points: float,
    *,
    same_hours: bool,
    alpha: float = ALPHA,
) -> Guardrail:
    gap = quicker_to_show_harm(partial(confidence_sequence, comparison), alpha)
    status: Status = "tooFew"
    if gap.low > margin_points / 100:
        status = "breached"
    elif all(side.n >= LEAST_ANSWERS and side.users >= LEAST_USERS for side in comparison):
        status = "holds"
    return Guardrail(
        measure=measure,
        status=status,
        of_candidate=_shown(comparison.arm),
        of_control=_shown(comparison.reference),
        difference=Difference.of(gap),
        same_hours=same_hours,
    )


def breaches(guardrails: Iterable[Guardrail]) -> list[Guardrail]:
    return [one for one in guardrails if one.status == "breached"]


def breach_sentences(guardrails: Sequence[Guardrail], subject: str, control: str) -> list[str]:
    sentences = []
    for one in breaches(guardrails):
        if (ours := one.of_candidate) and (theirs := one.of_control) and one.difference:
            sentences.append(
                f"{subject} breached a guardrail: {percent(ours.rate)} of its answers "
                f"{HARM[one.measure]} (n={ours.n:,}) against {percent(theirs.rate)} for {control} "
                f"(n={theirs.n:,}), {difference_phrase(one.difference)}."
            )
    if not all(one.same_hours for one in breaches(guardrails)):
        sentences.append("They did not run in the same hours, so time may be the cause.")
    return sentences


def _shown(side: Side) -> GuardedRate:
    return GuardedRate(rate=round(side.rate, 4), n=side.n)
