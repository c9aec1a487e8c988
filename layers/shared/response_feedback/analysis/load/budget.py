"""How long each step of a report may take."""

from typing import NamedTuple


class Budget(NamedTuple):
    """Seconds from the start of a report until each step stops."""

    reading: float
    joining: float
    finding_snapshot: float = float("inf")
    reading_snapshot: float = float("inf")
    comparing: float = float("inf")


IN_A_REQUEST = Budget(reading=17, joining=21, finding_snapshot=5, reading_snapshot=18, comparing=25)
UNLIMITED = Budget(reading=float("inf"), joining=float("inf"))
