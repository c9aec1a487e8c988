"""The interval of one of a report's findings. See docs/statistics.md."""

from response_feedback.analysis.statistics.comparison import Comparison
from response_feedback.analysis.statistics.intervals import ALPHA, Interval, quicker_to_show_harm

MOST_FOR_ONE_FINDING = 0.02  # Of the error rate.


def interval_at_one_look(comparison: Comparison, findings: int = 1) -> Interval:
    return quicker_to_show_harm(comparison.interval, min(ALPHA / findings, MOST_FOR_ONE_FINDING))
