"""The interval of one of a report's findings. See docs/statistics.md."""

from response_feedback.analysis.statistics.intervals import ALPHA, Interval, quicker_to_show_harm
from response_feedback.analysis.statistics.two_rates import TwoRates

MOST_FOR_ONE_FINDING = 0.02  # Of the error rate.


def fixed_horizon_interval(comparison: TwoRates, findings: int = 1) -> Interval:
    return quicker_to_show_harm(comparison.interval, min(ALPHA / findings, MOST_FOR_ONE_FINDING))
