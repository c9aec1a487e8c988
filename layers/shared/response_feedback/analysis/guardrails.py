"""Judge a measure of every answer, whose harm needs no thumb to show."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal

from pydantic import Field, computed_field

from response_feedback.analysis.measures import Measure, measure_named
from response_feedback.analysis.models import Difference
from response_feedback.analysis.statistics.confidence_sequence import confidence_sequence
from response_feedback.analysis.statistics.intervals import ALPHA, Interval, quicker_to_show_harm
from response_feedback.analysis.statistics.two_rates import Side, TwoRates
from response_feedback.analysis.wording import difference_phrase, level_phrase, percent
from response_feedback.model import Output

Status = Literal["breached", "holds", "tooFew", "notTracked", "notRead"]

LEAST_ANSWERS, LEAST_USERS = 100, 20  # In each arm, for a guardrail to hold.


class GuardedRate(Output):
    rate: float = Field(description="Within the same hours and kinds of work.")
    n: int = Field(description="The answers that were compared.")


class Guardrail(Output):
    measure: str
    status: Status = Field(
        description="notTracked: the app does not record it. notRead: some answers could not be "
        "read, and the rest show no breach."
    )
    of_candidate: GuardedRate | None = None
    of_control: GuardedRate | None = None
    difference: Difference | None = Field(
        default=None, description="Its interval holds however often it is looked at."
    )
    same_hours: bool | None = Field(
        default=None, description="False if the arms shared too few hours, so time may be a cause."
    )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def label(self) -> str:
        return measure_named(self.measure).label

    @property
    def least_harm(self) -> float:
        """The end of the difference's interval that is kinder to the candidate."""
        gap = self.difference
        interval = Interval(gap.value, gap.low, gap.high) if gap else Interval(0, 0, 0)
        return measure_named(self.measure).difference(interval).low


class Duration(Output):
    n: int
    median_ms: int
    p95_ms: int


class Durations(Output):
    """An arm is null if none of its answers has a duration."""

    candidate: Duration | None
    control: Duration | None


def judged(
    measure: Measure,
    rates: TwoRates,
    margin_points: float,
    *,
    same_hours: bool,
    alpha: float = ALPHA,
) -> Guardrail:
    gap = quicker_to_show_harm(partial(confidence_sequence, rates), alpha)
    status: Status = "tooFew"
    if gap.low > margin_points / 100:
        status = "breached"
    elif all(side.n >= LEAST_ANSWERS and side.users >= LEAST_USERS for side in rates):
        status = "holds"
    return Guardrail(
        measure=measure.name,
        status=status,
        of_candidate=_shown(measure, rates.arm),
        of_control=_shown(measure, rates.reference),
        difference=Difference.of(measure.difference(gap)),
        same_hours=same_hours,
    )


def breaches(guardrails: Iterable[Guardrail]) -> list[Guardrail]:
    return [one for one in guardrails if one.status == "breached"]


def breach_sentences(guardrails: Sequence[Guardrail], subject: str, control: str) -> list[str]:
    sentences = []
    for one in breaches(guardrails):
        if one.of_candidate and one.of_control and one.difference:
            level = level_phrase(measure_named(one.measure), one.of_candidate.rate, "its answers")
            sentences.append(
                f"{subject} breached a guardrail: {level} (n={one.of_candidate.n:,}) against "
                f"{percent(one.of_control.rate)} for {control} (n={one.of_control.n:,}), "
                f"{difference_phrase(one.difference)}."
            )
    if not all(one.same_hours for one in breaches(guardrails)):
        sentences.append("They did not run in the same hours, so time may be the cause.")
    return sentences


def _shown(measure: Measure, side: Side) -> GuardedRate:
    return GuardedRate(rate=round(measure.level(side.rate), 4), n=side.n)
