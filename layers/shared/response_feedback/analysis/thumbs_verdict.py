"""What the thumbs say by themselves, whatever the guardrails and the scores do."""

from typing import Literal

from response_feedback.analysis.cautions import is_mostly_left_out
from response_feedback.analysis.models import Compared
from response_feedback.analysis.statistics.intervals import Interval, Verdict, is_within, verdict

ThumbsVerdict = Literal[Verdict, "slightlyWorse"]


def thumbs_verdict(gap: Interval | None, arm: Compared, margin_points: float) -> ThumbsVerdict:
    if gap is None:
        return "unclear"
    margin = margin_points / 100
    found = verdict(gap, margin)
    if is_mostly_left_out(arm.n, arm.out_of or arm.n):
        return found if found == "worse" else "unclear"
    return "slightlyWorse" if found == "worse" and is_within(gap, margin) else found
