"""The interval of one of a report's findings. See docs/statistics.md."""

from response_feedback.analysis.statistics.comparison import Comparison
from response_feedback.analysis.statistics.intervals import ALPHA, Interval

MOST_FOR_ONE_FINDING = 0.02  # Of the error rate.
# A false "better" or "no worse" keeps a bad change, and a false "worse" only delays a good one.
PART_FOR_WORSE = 0.75


def interval_at_one_look(comparison: Comparison, findings: int = 1) -> Interval:
    alpha = min(ALPHA / findings, MOST_FOR_ONE_FINDING)
    # An interval spends half of its error rate on each end.
    low = comparison.interval(2 * alpha * PART_FOR_WORSE).low
    high = comparison.interval(2 * alpha * (1 - PART_FOR_WORSE)).high
    return Interval(comparison.value, low, high)
