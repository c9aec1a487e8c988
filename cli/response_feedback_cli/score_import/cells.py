"""Read scores, ids and times as a spreadsheet or a data frame respells them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from response_feedback.thumbs.thumb import MessageId, message_id_in

# A spreadsheet saves TRUE and FALSE in its own language.
_PASSED = "true yes y pass passed wahr vrai verdadero verdadeiro vero waar"
_FAILED = "false no n fail failed falsch faux falso onwaar"
_FLAGS = dict.fromkeys(_PASSED.split(), 1.0) | dict.fromkeys(_FAILED.split(), 0.0)
_NO_VALUE = ("na", "n/a", "#n/a", "nan", "null", "none")
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*(%?)", re.ASCII)
_LONGEST_CELL = 64  # A longer one is no number or time, and is not searched for one.

_DATE = r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})"
_CLOCK = r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([AP]M)?\s*(Z|UTC|[+-]\d\d(?::?\d\d)?)?"
_TIME = re.compile(rf"{_DATE}(?:[T,\s]+{_CLOCK})?", re.ASCII)
_DAY_NUMBER = re.compile(r"\d{5}(?:[.,](\d+))?", re.ASCII)
_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)  # Of a spreadsheet's day numbers.
_FINEST = timedelta(milliseconds=1)  # A spreadsheet keeps no more.


class Time(NamedTuple):
    at: datetime  # In UTC, which is an export's zone, unless the cell names another.
    precision: timedelta
    has_zone: bool


def unquoted(cell: str) -> str:
    """An export puts a quote before text that a spreadsheet would take for a formula."""
    return cell.removeprefix("'")


def has_no_value(cell: str) -> bool:
    return cell.lower() in _NO_VALUE


def number_in(cell: str) -> float | None:
    """It may be out of a score's range. None if the cell is other text."""
    text = " ".join(unquoted(cell).lower().split()) if len(cell) <= _LONGEST_CELL else ""
    if number := _NUMBER.fullmatch(text):
        return float(number[1].replace(",", ".")) / (100 if number[2] else 1)
    return _FLAGS.get(text)


def message_ids_in(cell: str, session_id: str) -> list[MessageId]:
    """The first is as it is written, because an app's own id could be "3.0"."""
    text = unquoted(cell)
    respelt = re.sub(r"^(\d+)[.,]0+$", r"\1", text.removeprefix(f"msg-{session_id}-"))
    return [one for one in map(message_id_in, dict.fromkeys([text, respelt])) if one is not None]


def times_in(cell: str) -> list[Time]:
    """All that it could mean, since 1/12/2026 is either of two days. Empty if it is no time."""
    text = unquoted(cell).upper() if len(cell) <= _LONGEST_CELL else ""
    if days := _DAY_NUMBER.fullmatch(text):
        precision = max(timedelta(days=10 ** -len(days[1] or "")), _FINEST)
        return [Time(_DAY_ZERO + timedelta(float(text.replace(",", "."))), precision, False)]
    if not (written := _TIME.fullmatch(text)):
        return []
    first, second, third, hour, minute, seconds, fraction, half, zone = written.groups("")
    year = third if len(third) == len("2026") else f"20{third}"
    dates = [(year, first, second), (year, second, first)]
    if len(first) == len("2026"):
        dates = [(first, second, third)]
    hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour or 0)
    clock = f"{hours:02}:{minute or '00'}:{seconds or '00'}.{fraction or 0}"
    unit = 10 ** -len(fraction) if seconds else 60 if minute else 24 * 3600
    found = []
    for year, month, day in dates:
        with suppress(ValueError):
            offset = zone.replace("UTC", "") or "Z"
            at = datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{clock}{offset}")
            found.append(Time(at, max(timedelta(seconds=unit), _FINEST), bool(zone)))
    return found
