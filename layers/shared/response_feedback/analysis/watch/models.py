"""The shape of one check by the watch."""

from datetime import datetime

from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.models import Compared, Difference
from response_feedback.model import Output
from response_feedback.thumbs.thumb import Reason


class LeadingReason(Output):
    reason: Reason
    users: int
    of_users: int  # Who gave a down thumb.


class Drop(Output):
    dimension: Dimension | None  # None: overall.
    arm: str | None
    is_new: bool  # And so set against the rest of the fleet's earlier weeks.
    since: datetime
    hours: int  # That `recent` covers.
    difference: Difference
    recent: Compared
    earlier: Compared
    leading_reason: LeadingReason | None
    query: str
    sentence: str = ""


class WatchResult(Output):
    checked_at: datetime
    dropped: bool
    drops: list[Drop]  # The clearest first.
    series: int  # That had enough thumbs to be checked.
    recent_thumbs: int
    earlier_thumbs: int
    truncated: bool = False
    timezone: str = "UTC"  # That `since` and the sentences are in.
