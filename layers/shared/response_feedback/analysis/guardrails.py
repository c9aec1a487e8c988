"""Judge a measure of every answer, whose harm needs no thumb to show."""

from collections.abc import Iterable
from functools import partial
from typing import Literal, NamedTuple, Self

from pydantic import Field, computed_field

from response_feedback.analysis.measures import Measure, Unit, measure_named
from response_feedback.analysis.models import Difference
from response_feedback.analysis.statistics.confidence_sequence import confidence_sequence
from response_feedback.analysis.statistics.guardrails import Sides, by_user, ratio_of_means
from response_feedback.analysis.statistics.intervals import (
    ALPHA,
    Interval,
    is_within,
    quicker_to_show_harm,
)
from response_feedback.analysis.statistics.two_rates import Side, TwoRates
from response_feedback.model import Output
from response_feedback.settings import USUAL_MINIMUM_N

Status = Literal[
    "breached",
    "looksWorse",
    "unclear",
    "holds",
    "tooFew",
    "oneSided",
    "off",
    "notTracked",
    "notRead",
]

LEAST_ANSWERS, LEAST_USERS = 100, 20  # In each arm, for a guardrail to hold.


class Margins(NamedTuple):
    breach: float  # A rate that is surely worse by more than this is breached.
    proof: float  # One that is surely not worse by this much holds.

    @classmethod
    def in_points(cls, breach: float, proof: float) -> Self:
        return cls(breach / 100, proof / 100)


class GuardedRate(Output):
    rate: float = Field(description="Within the same hours and kinds of work.")
    n: int = Field(description="The answers that were compared.")


class GuardedMean(Output):
    mean: float = Field(description="Of answers that succeeded, in the ratio's unit.")
    n: int


class Ratio(Output):
    """The candidate's mean over control's. Its interval holds however often it is looked at."""

    value: float
    low: float
    high: float
    limit: float | None = Field(description="Null if the guardrail is off.")
    unit: Unit
    of_candidate: GuardedMean
    of_control: GuardedMean


class Guardrail(Output):
    measure: str
    status: Status = Field(
        description="breached: it is surely worse by over the guardrail margin, or surely over a "
        "ratio's limit. holds: it is surely within the margin, or a ratio looks within its limit. "
        "looksWorse: its estimate is beyond those. unclear: only its range is. tooFew: a side has "
        "under 100 answers or 20 users. oneSided: only one side records it. off: a ratio with no "
        "limit. notTracked: the app does not record it. notRead: some answers could not be read, "
        "and the rest show no breach."
    )
    of_candidate: GuardedRate | None = None
    of_control: GuardedRate | None = None
    difference: Difference | None = Field(
        default=None, description="Its interval holds however often it is looked at."
    )
    ratio: Ratio | None = Field(
        default=None, description="Duration and cost have this in place of the three above."
    )
    same_hours: bool | None = Field(
        default=None, description="False if the arms shared too few hours, so time may be a cause."
    )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def label(self) -> str:
        return measure_named(self.measure).label

    @property
    def is_rate(self) -> bool:
        return not measure_named(self.measure).unit

    @property
    def lacks_proof(self) -> bool:
        """A ratio needs no proof, because costs differ too much between users to give one."""
        is_open = self.status in ("looksWorse", "unclear", "oneSided")
        return is_open or (self.status == "tooFew" and self.is_rate)

    @property
    def least_harm(self) -> float:
        """The end of the interval that is kinder to the candidate, on a scale up to 1."""
        if self.ratio:
            return 1 - 1 / max(self.ratio.low, 1)
        interval = self.difference.interval if self.difference else Interval(0, 0, 0)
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
    measure: Measure, sides: Sides, margins: Margins, *, same_hours: bool, alpha: float = ALPHA
) -> Guardrail:
    """Guardrails do not share an error rate, because a breach must also pass a margin."""
    if measure.unit:
        guardrail = _as_ratio(measure, measure.unit, sides, alpha)
    else:
        guardrail = _as_difference(measure, by_user(sides), margins, alpha)
    return guardrail.model_copy(update={"same_hours": same_hours})


def breaches(guardrails: Iterable[Guardrail]) -> list[Guardrail]:
    return [one for one in guardrails if one.status == "breached"]


def gravest_breach(guardrails: Iterable[Guardrail]) -> Guardrail | None:
    """A rate comes before a ratio, because failures also change duration and cost."""
    return max(breaches(guardrails), key=lambda one: (one.is_rate, one.least_harm), default=None)


def gravest_doubt(guardrails: Iterable[Guardrail]) -> Guardrail | None:
    order = ["looksWorse", "oneSided", "unclear", "tooFew"]
    doubted = (one for one in guardrails if one.lacks_proof)
    return min(doubted, key=lambda one: order.index(one.status), default=None)


def rates_that_look_worse(guardrails: Iterable[Guardrail]) -> list[Guardrail]:
    return [one for one in guardrails if one.status == "looksWorse" and one.is_rate]


def _as_difference(measure: Measure, rates: TwoRates, margins: Margins, alpha: float) -> Guardrail:
    gap = quicker_to_show_harm(partial(confidence_sequence, rates), alpha)
    status: Status
    if gap.low > margins.breach and rates.arm.rate >= measure.least_ratio * rates.reference.rate:
        status = "breached"
    elif not _has_enough(rates):
        status = "tooFew"
    elif is_within(gap, margins.proof):
        status = "holds"
    else:
        status = "looksWorse" if gap.value > margins.proof else "unclear"
    return Guardrail(
        measure=measure.name,
        status=status,
        of_candidate=_shown(measure, rates.arm),
        of_control=_shown(measure, rates.reference),
        difference=Difference.of(measure.difference(gap)),
    )


def _as_ratio(measure: Measure, unit: Unit, sides: Sides, alpha: float) -> Guardrail:
    means, limit = sides.with_users, measure.most_ratio
    times = quicker_to_show_harm(partial(ratio_of_means, sides), alpha)
    status: Status = "holds" if _has_enough(means) else "tooFew"
    if not limit:
        status = "off"
    elif round(times.value, 9) > limit and means.value >= measure.least_rise:
        is_sure = times.low > limit and means.has_enough(USUAL_MINIMUM_N)
        status = "breached" if is_sure else "looksWorse"
    value, low, high = (round(bound, 3) for bound in times)
    of_candidate, of_control = (
        GuardedMean(mean=round(side.rate, 0 if unit == "ms" else 6), n=side.n) for side in means
    )
    ratio = Ratio(
        value=value,
        low=low,
        high=high,
        limit=limit,
        unit=unit,
        of_candidate=of_candidate,
        of_control=of_control,
    )
    return Guardrail(measure=measure.name, status=status, ratio=ratio)


def _has_enough(rates: TwoRates) -> bool:
    return all(side.n >= LEAST_ANSWERS and side.users >= LEAST_USERS for side in rates)


def _shown(measure: Measure, side: Side) -> GuardedRate:
    return GuardedRate(rate=round(measure.level(side.rate), 4), n=side.n)
