"""How long each step of a report may take."""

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


# The snapshot gives up before reading does, so that the index can still stand in for it.
IN_A_REQUEST = Budget(
    finding_snapshot=5,
    reading_snapshot=13,
    reading_answers=15,
    reading=17,
    joining=21,
    summing=22,
    comparing=24,
)
# Reading stops before live thumbs could fill the memory. It goes newest first, so that a very busy
# fleet with no snapshot is set against fewer earlier days.
ON_A_SCHEDULE = Budget(
    reading=60, joining=120, finding_snapshot=10, reading_snapshot=45, reading_answers=180
)
UNLIMITED = Budget(reading=float("inf"), joining=float("inf"))
