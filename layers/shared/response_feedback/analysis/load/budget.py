"""How long each step of a report may take."""

from datetime import datetime, timedelta
from typing import NamedTuple


class Budget(NamedTuple):
    """Seconds from the start of a report until each step stops."""

    reading: float
    joining: float
    finding_snapshot: float = float("inf")
    reading_snapshot: float = float("inf")
    comparing: float = float("inf")
    reading_answers: float = float("inf")
    summing: float = float("inf")
    # A report's trends come last, and have at most this long.
    for_trends: float = float("inf")
    # An earlier attempt's thumb is in the index at its message's last click, so a window in the
    # past is read beyond its end. A request stops at a week, because the index is the app's.
    looking_ahead: timedelta = timedelta(days=7)

    def ahead_of(self, end: datetime, now: datetime) -> datetime:
        return end + max(timedelta(0), min(now - end, self.looking_ahead))


# The snapshot gives up before reading does, so that the index can still stand in for it.
IN_A_REQUEST = Budget(
    finding_snapshot=5,
    reading_snapshot=13,
    reading_answers=15,
    reading=17,
    joining=21,
    summing=22,
    comparing=24,
    for_trends=4,
)
# Reading stops before live thumbs could fill the memory. It goes newest first, so that a very busy
# fleet with no snapshot is set against fewer earlier days.
ON_A_SCHEDULE = Budget(
    reading=60, joining=120, finding_snapshot=10, reading_snapshot=45, reading_answers=180
)
UNLIMITED = Budget(reading=float("inf"), joining=float("inf"), looking_ahead=timedelta.max)
