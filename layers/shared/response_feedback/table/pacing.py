"""Keep background work from crowding the host out of its own table."""

import math
import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from response_feedback.errors import TableThrottled, TableUnavailable
from response_feedback.table.capacity import our_share, read_capacity
from response_feedback.table.table import Page, Table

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
    """Spaces a Scan's pages so that their read units keep to a rate, which throttling lowers."""

    # A unit reads 8 KB. With rows of 2 KB, this makes a page about one second's budget.
    ROWS_PER_UNIT = 4
    # Each throttled attempt halves the rate, and each untroubled page wins a little back.
    LOWEST_FRACTION = 1 / 64
    RECOVERY_PER_PAGE = 1 / 100

    def __init__(
        self, units_per_second: float, seconds_left: Callable[[], float] = lambda: math.inf
    ) -> None:
        self.units_per_second = units_per_second
        self.spent = 0.0
        self._seconds_left = seconds_left
        self._pacer = Pacer()
        self._fraction = 1.0
        self._rows_per_unit: float = self.ROWS_PER_UNIT
        self._paid_off_at = 0.0

    def read(self, page_of_at_most: Callable[[int], Page]) -> Page | None:
        """Return the next page once it is due, or None if the time would run out first."""
        pause = max(self._paid_off_at - time.monotonic(), 0)
        if pause >= self._seconds_left():
            return None
        time.sleep(pause)
        return self._pacer.call(self._attempt, page_of_at_most)

    @property
    def _rate(self) -> float:
        return self.units_per_second * self._fraction

    def _attempt(self, page_of_at_most: Callable[[int], Page]) -> Page:
        # A page's bill is rounded up, so pages of less than one unit would waste the budget.
        rows = min(math.ceil(max(self._rate, 1) * self._rows_per_unit), 100_000)
        asked_at = time.monotonic()
        try:
            page = page_of_at_most(rows)
        except TableThrottled:
            self._slow_down()
            raise
        if page.was_retried:
            self._slow_down()
        else:
            self._fraction = min(self._fraction + self.RECOVERY_PER_PAGE, 1)
        if page.after and page.rows_read and page.read_units:
            # Large rows get smaller pages, or one page would spend many seconds' budget at once.
            self._rows_per_unit = min(page.rows_read / page.read_units, self.ROWS_PER_UNIT)
        self.spent += page.read_units
        self._paid_off_at = asked_at + page.read_units / self._rate
        return page

    def _slow_down(self) -> None:
        self._fraction = max(self._fraction / 2, self.LOWEST_FRACTION)


class TableBudget(ReadBudget):
    """A budget that is also held to a tenth of the table's read capacity, if it has one."""

    # Auto scaling changes a table's capacity while a long Scan runs.
    SECONDS_BETWEEN_CHECKS = 900

    def __init__(
        self,
        table: Table,
        units_per_second: float,
        seconds_left: Callable[[], float] = lambda: math.inf,
    ) -> None:
        super().__init__(units_per_second, seconds_left)
        self._table = table
        self._asked_for = units_per_second
        self._next_check_at = -math.inf

    @property
    def why_lowered(self) -> str | None:
        if self.units_per_second == self._asked_for:
            return None
        return (
            f"The Scan was held to {self.units_per_second:,g} read units a second, not "
            f"{self._asked_for:,.10g}: it takes at most a tenth of the table's read capacity."
        )

    def read(self, page_of_at_most: Callable[[int], Page]) -> Page | None:
        if time.monotonic() >= self._next_check_at:
            self.units_per_second = min(self._asked_for, self._allowed())
            self._next_check_at = time.monotonic() + self.SECONDS_BETWEEN_CHECKS
        return super().read(page_of_at_most)

    def _allowed(self) -> float:
        try:
            capacity = read_capacity(self._table.describe())
        except TableUnavailable as error:
            # No useful rate is safe on every table, so we do not guess.
            raise TableUnavailable(
                f"{error.detail} A Scan takes at most a tenth of the table's read capacity, "
                "and needs dynamodb:DescribeTable to learn it."
            ) from None
        return our_share(capacity) if capacity else math.inf
