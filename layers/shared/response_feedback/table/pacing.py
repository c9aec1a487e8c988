"""Keep background work from crowding the host out of its own table."""

import math
import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from response_feedback.errors import TableThrottled
from response_feedback.table.table import Page

P = ParamSpec("P")
T = TypeVar("T")

# So that the schedule and a backfill together stay under 100 writes a second.
CALLS_PER_SECOND = 45
SHORTEST_PAUSE = 1 / CALLS_PER_SECOND
FIRST_BACKOFF = 1.0
LONGEST_PAUSE = 16.0


class Pacer:
    def __init__(self) -> None:
        self._pause = SHORTEST_PAUSE

    def call(self, task: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run the task after a pause, which doubles on throttling and recovers gradually."""
        while True:
            time.sleep(self._pause)
            try:
                result = task(*args, **kwargs)
            except TableThrottled:
                if self._pause >= LONGEST_PAUSE:
                    raise
                self._pause = min(max(self._pause * 2, FIRST_BACKOFF), LONGEST_PAUSE)
            else:
                self._pause = max(self._pause * 0.8, SHORTEST_PAUSE)
                return result


class ReadBudget:
    """Spaces a Scan's pages so that their read units keep to a rate."""

    # A unit reads 8 KB. With rows of 2 KB, this makes a page about one second's budget.
    ROWS_PER_UNIT = 4

    def __init__(
        self, units_per_second: float, seconds_left: Callable[[], float] = lambda: math.inf
    ) -> None:
        self._rate = units_per_second
        self._seconds_left = seconds_left
        self._pacer = Pacer()
        self._paid_off_at = 0.0
        self.spent = 0.0

    def read(self, page_of_at_most: Callable[[int], Page]) -> Page | None:
        """None if the time would run out first."""
        pause = max(self._paid_off_at - time.monotonic(), 0)
        if pause >= self._seconds_left():
            return None
        time.sleep(pause)
        asked_at = time.monotonic()
        rows = min(math.ceil(self._rate * self.ROWS_PER_UNIT), 100_000)
        page = self._pacer.call(page_of_at_most, rows)
        self.spent += page.read_units
        self._paid_off_at = asked_at + page.read_units / self._rate
        return page
