"""The comparison of two arms on every answer. See docs/statistics.md."""

from math import exp, sqrt
from typing import NamedTuple

from response_feedback.analysis.statistics.confidence_sequence import alpha_of_one_look
from response_feedback.analysis.statistics.intervals import Interval, t_for_users
from response_feedback.analysis.statistics.two_rates import (
    MOST_THUMBS_FROM_ONE_USER,
    Side,
    TwoRates,
    design_effect_of,
)

# No user weighs more than the one at this quantile of activity. A fixed cap would either let a
# monitoring account outweigh a first stage's few users, or waste most of a long run's answers.
CAP_QUANTILE = 0.9
LEAST_CAP = MOST_THUMBS_FROM_ONE_USER

# Few bad answers show little of how alike one user's are, so a side is taken to have at least this
# correlation. The assumption is halved once it has had so many of them.
ASSUMED_CORRELATION, HALVED_AFTER = 0.05, 10

LARGEST_RATIO = 10_000  # This also stands for a control that is free.


class PlainMean(NamedTuple):
    """One arm's rate or mean over all its answers, with each user's weight capped."""

    value: float
    n: int
    users: int
    variance: float  # The jackknife's, by user.
    independent_n: float  # How many unweighted answers would be as precise, were all independent.
    effective_users: float


class Sides(NamedTuple):
    """One measure of two arms: within their shared strata, and over all their answers."""

    independent: TwoRates  # It takes every answer for a user of its own.
    plain: tuple[PlainMean, PlainMean]
    # Of the two plain means, by user. It is counted only where each user is drawn for both arms.
    covariance: float = 0

    @property
    def with_users(self) -> TwoRates:
        return TwoRates(
            *(
                side._replace(users=plain.users, effective_users=plain.effective_users)
                for side, plain in zip(self.independent, self.plain, strict=True)
            )
        )


def by_user(sides: Sides) -> TwoRates:
    """Widen a comparison of single answers by the design effect of the arms' plain rates.

    The plain rates stand in because sums by both hour and user would have nearly a row per answer.
    """
    binomial = sum(one.value * (1 - one.value) / one.independent_n for one in sides.plain)
    variance = sum(one.variance for one in sides.plain) - 2 * sides.covariance
    seen = variance / binomial if binomial > 1e-15 else 1
    rates = sides.with_users
    design_effect = design_effect_of(rates, seen * rates.binomial_variance)
    return TwoRates(
        *(
            side._replace(
                effective_n=side.effective_n / max(design_effect, least_design_effect(side))
            )
            for side in rates
        )
    )


def least_design_effect(side: Side) -> float:
    """The least design effect that a side is taken to have."""
    rarer = side.n * min(side.rate, 1 - side.rate)
    correlation = ASSUMED_CORRELATION * HALVED_AFTER / (HALVED_AFTER + rarer)
    return 1 + (side.effective_n / side.effective_users - 1) * correlation


def ratio_of_means(sides: Sides, alpha: float) -> Interval:
    """A confidence sequence for the arm's mean over the reference's, made on the log scale."""
    arm, reference = rates = sides.with_users
    # A few answers often lack the long tail of costs, and then look both too low and too sure. So
    # each side is taken to vary, for its mean, as much as the one that varies more.
    spreads = [one.variance / one.value**2 * one.independent_n for one in sides.plain if one.value]
    variance = max(spreads, default=0) * sum(1 / side.effective_n for side in rates)
    users = min(side.effective_users for side in rates)
    reach = t_for_users(users, alpha_of_one_look(rates, alpha)) * sqrt(variance)
    divisor = max(reference.rate, arm.rate / LARGEST_RATIO)
    ratio = arm.rate / divisor if divisor else 1
    shrink = max(exp(-reach), 1 / LARGEST_RATIO)
    return Interval(ratio, ratio * shrink, min(ratio / shrink, LARGEST_RATIO))
