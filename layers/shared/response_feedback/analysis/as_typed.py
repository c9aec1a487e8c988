"""Read dates and amounts as people type them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

_DATE_FORMATS = (
    *("%Y %m %d", "%Y%m%d", "%d %m %Y", "%m %d %Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%Y %B %d"),
)
YEARS = range(2000, 2200)
LARGEST_RATIO = 1000
_LONGEST_MOMENT = 64
_DAY_AND_TIME = re.compile(
    r"(?P<day>.+?)(?:,? (?:AT )?|T)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?)?"
    r" ?(?:(?P<half>[AP])\.?M\.?)? ?(?P<offset>Z|[+-]\d\d(?::?\d\d)?)?"
)
_DECIMAL = r"\d{1,6}(?:[.,]\d{1,2})?"
_UNITS = {
    "days": "d|days?|",
    "weeks": "w|wks?|weeks?",
    "hours": "h|hrs?|hours?",
    "minutes": "m|mins?|minutes?",
}


def _date_in(text: str) -> date | None:
    """None also if it could be either of two days."""
    spaced = re.sub(r"[-/.,\s]+", " ", re.sub(r"(?<=\d)(ST|ND|RD|TH)\b", "", text)).strip()
    spaced = re.sub(r"\bSEPT\b", "SEP", spaced)
    # strptime would read 202611 as the first of January.
    is_too_short = spaced.isdecimal() and len(spaced) < len("20261101")
    readings = set()
    for form in () if is_too_short else _DATE_FORMATS:
        with suppress(ValueError):
            if (parsed := datetime.strptime(f"{spaced} Z", f"{form} %z")).year in YEARS:
                readings.add(parsed.date())
    return readings.pop() if len(readings) == 1 else None


def _as_iso(text: str) -> str:
    """Respells a moment such as "Dec 15, 2026 9:30 am", and leaves any other text as it is."""
    # An unescaped "+" in a query string arrives as a space.
    text = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", text)
    text = re.sub("Z? ?(UTC|GMT)$", "Z", text)
    found = _DAY_AND_TIME.fullmatch(text)
    if not (found and (day := _date_in(found["day"]))):
        return text
    hour = int(found["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            return text
        hour = hour % 12 + (12 if found["half"] == "P" else 0)
    return f"{day}T{hour:02}{found['rest'] or ':00'}{found['offset'] or ''}"


def read_day_or_moment(text: str) -> date | datetime:
    """A moment keeps its offset, if it has one."""
    if len(typed := " ".join(text.upper().split())) <= _LONGEST_MOMENT:
        if day := _date_in(typed):
            return day
        with suppress(ValueError):
            if (parsed := datetime.fromisoformat(_as_iso(typed))).year in YEARS:
                return parsed
    raise ValueError(
        "must be a real date, such as 2026-12-01 or 1 Dec 2026 (01/12/2026 could be either of "
        "two days). A time can follow, as in 2026-12-01 14:30"
    )


def _number(text: str) -> float:
    """A comma is a decimal point, except where it could also mark thousands, as in 1,000."""
    if re.search(r"[1-9]\d*,\d{3}(?!\d)", text):
        raise ValueError
    return float(text.removesuffix("%").replace(",", "."))


def _whole_number(text: str) -> int | None:
    """1.000 and 1,5 give None, because each has two readings."""
    found = re.fullmatch(
        r"\+?(\d{1,9}|[1-9]\d{0,2}([,\s_'\N{RIGHT SINGLE QUOTATION MARK}]\d{3}){1,2})(\.0)?", text
    )
    return int(re.sub(r"\D", "", found[1])) if found else None


def read_count(text: str) -> int:
    if (count := _whole_number(text)) is None:
        raise ValueError("must be a whole number, such as 50 or 1,000")
    return count


def _points(text: str) -> float:
    return _number(re.sub(r"(percentage )?points?$|p(ts?|p)$|per ?cent$", "", text.lower()))


def read_points(text: str) -> float:
    with suppress(ValueError):
        if 1 <= (points := _points(text)) <= 50:
            return points
    raise ValueError("must be 1 to 50 percentage points: write 5, not 0.05")


def read_guard_points(text: str) -> float:
    with suppress(ValueError):
        if 0.1 <= (points := _points(text)) <= 50 or points == 0:
            return points
    raise ValueError("must be 0, or 0.1 to 50 percentage points: write 1, not 0.01")


def read_milliseconds(text: str) -> int:
    """A bare 8.000 is refused, because it could mean eight or eight thousand."""
    typed = re.sub(r"[\s_]", "", text.lower())
    if (whole := _whole_number(re.sub("(ms|milliseconds?)$", "", typed))) is not None:
        return whole
    if match := re.fullmatch(f"({_DECIMAL})(s|secs?|seconds?)", typed):
        return round(_number(match[1]) * 1000)
    raise ValueError("must be whole milliseconds, such as 8000, or seconds, such as 8s")


def read_duration(text: str) -> timedelta:
    """A bare number is days."""
    units = "|".join(f"(?P<{unit}>{spellings})" for unit, spellings in _UNITS.items())
    if match := re.fullmatch(rf"({_DECIMAL})\s*(?:{units})", text.lower()):
        return timedelta(**{str(match.lastgroup): _number(match[1])})
    raise ValueError("must be weeks, days, hours or minutes, such as 2d, 12 hours or 30m")


def read_days(text: str) -> int:
    with suppress(ValueError):
        days, rest = divmod(read_duration(text.lower().removeprefix("last").strip()), timedelta(1))
        if not rest:
            return days
    raise ValueError("must be a whole number of days or weeks, such as 30 days or 2 weeks")


def read_ratio(text: str) -> float | None:
    """None is off."""
    if text.lower() == "off":
        return None
    number = re.fullmatch(f"({_DECIMAL}) *(x|\N{MULTIPLICATION SIGN}|times)?", text.lower())
    if number and 1 <= (times := _number(number[1])) <= LARGEST_RATIO:
        return times
    raise ValueError(f"must be 1 to {LARGEST_RATIO} times control's, such as 1.5x, or off")


def read_share(text: str) -> float:
    """A bare 1 is refused, because it could mean all the traffic or a hundredth."""
    text = re.sub("per ?cent$", "%", text.lower())
    with suppress(ValueError):
        number = _number(text)
        share = number / 100 if text.endswith("%") or number > 1 else number
        if 0 < share < 1:
            return share
    raise ValueError("must be above 0% and below 100%, such as 10% or 0.1")


def read_value(text: str) -> int:
    spellings = {"1": 1, "+1": 1, "up": 1, "-1": -1, "\N{MINUS SIGN}1": -1, "down": -1}
    if text.lower() not in spellings:
        raise ValueError("must be 1 or up, or -1 or down")
    return spellings[text.lower()]
