"""Find a span of time in an index whose keys are times, spelt as each host chose.

Keys sort as text, so every spelling has key ranges of its own. A key's *place* is its date and
clock time as written, in the form `2026-12-01T14:30:00`. Places keep the order of the keys of one
spelling, and can be compared across spellings.
"""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum, auto

from response_feedback.table import values
from response_feedback.table.values import FURTHEST_AHEAD, FURTHEST_BEHIND

Bounds = tuple[str, str]

_PLACE = "%Y-%m-%dT%H:%M:%S"
_PLACE_LENGTH = len("2026-12-01T14:30:00")
_LAST = "\uffff"  # Sorts after whatever else a key goes on with.


class Spelling(Enum):
    EXTENDED = auto()  # 2026-12-01T14:30:00-07:00
    BASIC = auto()  # 20261201T143000Z
    SINCE_1970 = auto()  # 1796135400000


def spelling_of(key: str) -> Spelling:
    if key[4:5] == "-":
        return Spelling.EXTENDED
    return Spelling.SINCE_1970 if values.since_1970(key) else Spelling.BASIC


def place_of(key: str) -> str:
    if spelling_of(key) is Spelling.EXTENDED:
        return key[:_PLACE_LENGTH]
    if at := values.since_1970(key):
        return f"{at:{_PLACE}}"
    day, hour = f"{key[:4]}-{key[4:6]}-{key[6:8]}", key[8:11]
    return day + ":".join(filter(None, (hour, key[11:13], key[13:15])))


def later_than_all_from(place: str) -> datetime | None:
    """A moment that is after the true time of every key at this place or a lower one."""
    # The whole day, because its keys with a space for the T sort below all of those with a T.
    midnight = values.moment(place[:10])
    return midnight and midnight + timedelta(days=1) + FURTHEST_BEHIND


def key_ranges(
    spelling: Spelling, start: datetime, end: datetime, up_to: str | None = None
) -> list[Bounds]:
    """Highest first. They hold every key of the span, or those whose place is at most `up_to`."""
    start, end = start.astimezone(UTC), end.astimezone(UTC)
    earliest_clock, latest_clock = start - FURTHEST_BEHIND, end + FURTHEST_AHEAD
    if spelling is Spelling.EXTENDED:
        ranges = _extended(earliest_clock, latest_clock.date())
        highest = up_to
    elif spelling is Spelling.BASIC:
        ranges = list(_by_year(earliest_clock.date(), latest_clock.date(), "%Y%m%d"))
        highest = up_to and _as_basic(up_to)
    else:
        ranges = [(_as_seconds(start), _as_seconds(end) + _LAST)]
        highest = up_to and _as_seconds(_last_second_at(up_to) or end)
    if highest:
        ranges = [(low, min(high, highest + _LAST)) for low, high in ranges]
    return [(low, high) for low, high in ranges if low <= high]


def _extended(earliest: datetime, last_day: date) -> list[Bounds]:
    *later_years, (first_day, high) = _by_year(earliest.date(), last_day, "%Y-%m-%d")
    # The first day's early hours are stepped over, down to its keys that have no T.
    return [*later_years, (f"{first_day}T{earliest:%H}", high), (first_day, f"{first_day}T")]


def _by_year(first: date, last: date, form: str) -> Iterator[Bounds]:
    """A range across New Year would take in a whole year of the other ISO spelling."""
    for year in range(max(first, last).year, first.year - 1, -1):
        low, high = max(first, date(year, 1, 1)), min(last, date(year, 12, 31))
        yield low.strftime(form), high.strftime(form) + _LAST


def _as_basic(place: str) -> str:
    day = place[:10].replace("-", "")
    return day + place[10:13] + place[14:16] + place[17:19] if _is_usual(place) else day


def _as_seconds(at: datetime) -> str:
    return f"{int(at.timestamp()):010}"


def _last_second_at(place: str) -> datetime | None:
    if _is_usual(place):
        return values.moment(place)
    midnight = values.moment(place[:10])
    return midnight and datetime.combine(midnight, time.max, UTC)


def _is_usual(place: str) -> bool:
    at = values.moment(place)
    return at is not None and f"{at:{_PLACE}}" == place
