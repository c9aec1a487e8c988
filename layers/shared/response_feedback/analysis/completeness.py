"""The one record of how much of a window was read. "Not read" is never shown as "none"."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple, Self

from pydantic import Field

from response_feedback.analysis.calendar import Calendar
from response_feedback.analysis.models import SnapshotState
from response_feedback.model import Output


class Gap(NamedTuple):
    """A stretch of time in which some thumbs, or some answers, may be missing."""

    start: datetime
    end: datetime
    cause: str  # A sentence that also says what to do.
    # The sweep is up to a day behind. That is no fault, unless the window has nothing else.
    is_usual: bool = False
    # The answers that are missing are not in the time index, which has all that a rollout marks.
    spares_marked: bool = False


class Extent(Output):
    since: datetime | None = Field(
        description="All are there from this moment. Null if no part of the window is whole."
    )
    until: datetime | None = Field(description="And up to this one.")
    unread: str | None = Field(
        description="What could not be read, and what to do. While it is set, a count of 0 does "
        "not mean that there were none."
    )

    @classmethod
    def around(
        cls, gaps: Iterable[Gap], start: datetime, end: datetime, calendar: Calendar
    ) -> Self:
        inside = sorted(
            gap for gap in gaps if gap.start <= end and gap.end >= start and start <= end
        )
        since, until = start, max(start, end)
        for gap in inside:
            if gap.start <= since:
                since = max(since, gap.end)
            else:
                until = min(until, gap.start)
        if inside and since >= until:
            faults = [gap for gap in inside if not gap.is_usual] or inside
            return cls(since=None, until=None, unread=faults[0].cause)
        unread = next((gap.cause for gap in inside if not gap.is_usual), None)
        return cls(since=calendar.local(since), until=calendar.local(until), unread=unread)

    def days(self, calendar: Calendar) -> list[date]:
        """Those of which some part is whole."""
        return calendar.days_of(self.since, self.until).each() if self.since and self.until else []

    def covers(self, start: datetime, end: datetime) -> bool:
        """Whether no part of that stretch is unread."""
        if not (self.unread and self.since and self.until):
            return not self.unread
        return self.since <= start and end <= self.until


class Completeness(Output):
    thumbs: Extent
    answers: Extent = Field(description="Every answer, rated or not.")
    sampled_share: float | None = Field(
        default=None,
        description="Set in a window of millions of answers. Totals of answers and dollars are "
        "then still exact. Rates, savings and counts of users rest on this share of the answers, "
        "from users drawn at random, and on all the answers of a small arm.",
    )
    # Replies give these under `snapshot` and `coverage`.
    snapshot: SnapshotState | None = Field(default=None, exclude=True)
    thumbs_cut_at: datetime | None = Field(default=None, exclude=True)
    sessions_omitted: int = Field(default=0, exclude=True)
    thumbs_omitted: int = Field(default=0, exclude=True)
