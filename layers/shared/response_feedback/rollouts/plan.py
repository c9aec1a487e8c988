"""Roughly how long a run needs, if its arms are equal. docs/statistics.md has the method."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from math import ceil, sqrt
from typing import Literal

from pydantic import Field

from response_feedback.analysis.decision.daily import choose
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.analysis.wording import listed
from response_feedback.model import Output
from response_feedback.rollouts.assessment import A_WHOLE_WEEK
from response_feedback.rollouts.pace import Pace
from response_feedback.rollouts.run import Terms
from response_feedback.rollouts.wording import share_words

EVEN = 0.5
# A run is kept at its first lucky look. In simulations, that is worth this part of the margin,
# and less where chance is less of what varies.
LUCK = 0.12
_MARGINS = [half_points / 2 for half_points in range(2, 101)]
_SHARES = [0.01, 0.02, *(twentieths / 20 for twentieths in range(1, 11))]


class PlanWarning(Output):
    code: Literal[
        "tooSlow", "unknownArm", "filter", "nobodyTold", "noSnapshot", "besideHost", "wasKept"
    ]
    sentence: str


class Basis(Output):
    thumbs: int
    users: int
    days: int
    down_rate: float


class Plan(Output):
    days: int | None = Field(description="Null if over a year, or if there is no `basis`.")
    fit_days: int
    margin_to_fit: float | None = Field(description="The least that ends in `fitDays`.")
    share_to_fit: float | None = Field(description="The least single stage that does.")
    basis: Basis | None = Field(description="Null if the last four weeks have too few thumbs.")
    sentence: str = ""
    warnings: list[PlanWarning]


def plan_for(
    terms: Terms,
    pace: Pace | None,
    fit_days: int | None,
    now: datetime,
    minimum_n: int,
    *,
    is_unread: bool = False,
) -> Plan:
    """Its days count from the first that is judged, which for followed arms can be long ago."""
    allowed = terms.max_days + ((now - terms.follows.since).days if terms.follows else 0)
    fit_days = fit_days or allowed
    stages = terms.stages or [(terms.follows and terms.follows.planned_share) or EVEN]
    hold_days = terms.hold_hours / 24 if terms.stages else 0

    def days_with(shares: Sequence[float], margin: float, at_most: int = fit_days) -> int | None:
        return pace and _days(pace, shares, hold_days, margin, at_most, minimum_n)

    plan = Plan(
        days=days_with(stages, terms.margin_points, MOST_DAYS),
        fit_days=fit_days,
        margin_to_fit=next((one for one in _MARGINS if days_with(stages, one)), None),
        share_to_fit=next((one for one in _SHARES if days_with([one], terms.margin_points)), None),
        basis=pace and _basis(pace),
        warnings=[],
    )
    least = _least_days(stages, hold_days)
    warnings = []
    if least > allowed or (pace and (plan.days or MOST_DAYS) > allowed):
        how = "cannot" if least > allowed else "is unlikely to"
        sentence = f"It {how} be kept within its {allowed} days, and would end undecided."
        warnings = [PlanWarning(code="tooSlow", sentence=sentence)]
    sentence = " ".join(_sentences(plan, terms, stages, least, is_unread=is_unread))
    return plan.model_copy(update={"sentence": sentence, "warnings": warnings})


def _least_days(stages: Sequence[float], hold_days: float) -> int:
    return max(ceil(len(stages) * hold_days), A_WHOLE_WEEK.days)


def _days(
    pace: Pace, stages: Sequence[float], hold: float, margin: float, at_most: int, minimum_n: int
) -> int | None:
    *earlier, last = (4 * share * (1 - share) for share in stages)  # A day's worth, at each.
    for days in range(_least_days(stages, hold), at_most + 1):
        even_days = hold * sum(earlier) + (days - hold * len(earlier)) * last
        comparison, by_chance = pace.as_after(even_days, days)
        with_luck = margin / 100 * (1 + LUCK * sqrt(by_chance))
        if choose(comparison, with_luck, minimum_n)[0] == "keep":
            return days
    return None


def _basis(pace: Pace) -> Basis:
    return Basis(
        thumbs=pace.thumbs,
        users=pace.users,
        days=round(pace.days),
        down_rate=round(pace.down_rate, 4),
    )


def _sentences(
    plan: Plan, terms: Terms, stages: Sequence[float], least: int, *, is_unread: bool
) -> Iterator[str]:
    if not (basis := plan.basis):
        lack = "could not be read, so we cannot" if is_unread else "are too few to"
        yield f"The last four weeks' thumbs {lack} say how long it needs."
        yield f"It takes at least {least} days to be kept."
        return
    needs = f"about {plan.days} days" if plan.days else "over a year"
    shares = listed([share_words(share) for share in stages])
    margin, in_all = f"{terms.margin_points:g} points", " from its first day" * bool(terms.follows)
    yield f"At {shares}, with a margin of {margin}, an equal candidate needs {needs}{in_all}."
    yield (
        f"That is from {basis.thumbs:,} thumbs by {basis.users:,} people in the last "
        f"{basis.days} day{'s' * (basis.days != 1)}, if they all take part."
    )
    ways = []
    if plan.margin_to_fit:
        ways.append(f"a margin of {plan.margin_to_fit:g} points or more")
    if plan.share_to_fit:
        ways.append(f"a steady share of {share_words(plan.share_to_fit)} or more")
    if ways:
        yield f"To be kept within {plan.fit_days} days, it needs {', or '.join(ways)}."
    else:
        yield f"No margin or share would have it kept within {plan.fit_days} days."
