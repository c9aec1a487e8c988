from response_feedback.analysis.report.arms import (
    Arms,
    compare,
    down_rate,
    largest_first,
    reasons,
    shown_rate,
)
from response_feedback.analysis.tallies import Vote
