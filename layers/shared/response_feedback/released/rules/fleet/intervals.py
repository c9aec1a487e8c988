from response_feedback.analysis.statistics.intervals import (
    ALPHA,
    DownRate,
    Interval,
    Verdict,
    difference,
    thumbs_needed,
    verdict,
)
