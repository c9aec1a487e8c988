"""A confidence sequence: intervals that all hold together, however many are looked at.

This is the two-sided normal mixture of Robbins, in the asymptotic form that Waudby-Smith and others
give in "Time-uniform central limit theory and asymptotic confidence sequences".
"""

from math import erfc, log, sqrt

from response_feedback.analysis.statistics.intervals import ALPHA, Interval
from response_feedback.analysis.statistics.two_rates import TwoRates

TIGHTEST_AT = 1000  # Thumbs, in two arms of equal size.


def standard_errors(n: float, tightest_at: float = TIGHTEST_AT, alpha: float = ALPHA) -> float:
    """How far the interval reaches after `n` observations. For one look, this would be 1.96."""
    spread = tightest_at / (-2 * log(alpha) + log(1 - 2 * log(alpha)))
    return sqrt((n + spread) / n * log((n + spread) / (spread * alpha**2)))


def alpha_of_one_look(comparison: TwoRates, alpha: float) -> float:
    """The error rate at which an ordinary interval reaches as far as the sequence does now."""
    # As many thumbs as two equal arms would need to be as precise.
    n = 4 / sum(1 / side.effective_n for side in comparison)
    # With next to no thumbs, the tail would be too thin for a float.
    return max(erfc(standard_errors(n, alpha=alpha) / sqrt(2)), 1e-12)


def confidence_sequence(comparison: TwoRates, alpha: float = ALPHA) -> Interval:
    return comparison.interval(alpha_of_one_look(comparison, alpha))
