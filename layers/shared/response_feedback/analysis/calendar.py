"""Days, weeks and months in one time zone. Moments stay in UTC until they are shown."""

from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

DAY = timedelta(days=1)
INSTANT = timedelta(microseconds=1)


class Span(NamedTuple):
    """Both ends are included."""

    start: datetime
    end: datetime
    days: int


class Days(NamedTuple):
    """Both are included."""

    first: date
    last: date

    def each(self) -> list[date]:
        return [self.first + DAY * n for n in range((self.last - self.first).days + 1)]

    def weeks(self) -> list["Days"]:
        """Monday to Sunday, or as much of that as is among these days."""
        mondays = sorted({monday_of(day) for day in self.each()})
        return [Days(max(one, self.first), min(one + 6 * DAY, self.last)) for one in mondays]


class Calendar:
    """When the clocks change, a day has 23 or 25 hours, and may not begin at midnight."""

    def __init__(self, zone_name: str = "UTC") -> None:
        self.zone_name = zone_name
        self._zone = ZoneInfo(zone_name)

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self._zone)

    def day_of(self, moment: datetime) -> date:
        return self.local(moment).date()

    def days_of(self, start: datetime, end: datetime) -> Days:
        return Days(self.day_of(start), self.day_of(end))

    def start_of(self, when: date | datetime) -> datetime:
        if isinstance(when, datetime):
            return when
        return datetime.combine(when, time.min, self._zone).astimezone(UTC)

    def end_of(self, when: date | datetime) -> datetime:
        return when if isinstance(when, datetime) else self.start_of(when + DAY) - INSTANT

    def offset_on(self, day: date) -> timedelta:
        """From UTC, as the day begins."""
        return datetime.combine(day, time.min, UTC) - self.start_of(day)

    def whole_days(self, start: datetime, end: datetime) -> range:
        """Those that lie wholly between the two, numbered from 0 for the day of `start`."""
        first = self.day_of(start)
        return range(int(start > self.start_of(first)), (self.day_of(end + INSTANT) - first).days)

    def span(self, first: date | datetime, last: date | datetime) -> Span:
        start, end = self.start_of(first), self.end_of(last)
        return Span(start, end, (self.day_of(end) - self.day_of(start)).days + 1)

    def moment(self, typed: datetime) -> datetime:
        """One without an offset is what this zone's clocks showed."""
        if typed.tzinfo:
            return typed.astimezone(UTC)
        earlier, later = (typed.replace(tzinfo=self._zone, fold=fold) for fold in (0, 1))
        if earlier.utcoffset() != later.utcoffset():
            raise ValueError(
                f"is skipped or repeated when the clocks change in {self.zone_name}, "
                f"so give its offset, such as {earlier:%z} or {later:%z}"
            )
        return earlier.astimezone(UTC)


def monday_of(day: date) -> date:
    return day - DAY * day.weekday()


def month_up_to(sunday: date) -> Days:
    """In whole weeks. A week belongs to the month that its Sunday is in."""
    return Days(monday_of(sunday.replace(day=1)), sunday)
