"""Read dates and amounts as people type them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

_DATE_FORMATS = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
YEARS = range(2000, 2200)


def _date_in(text: str) -> date | None:
    spaced = re.sub(r"[-/.,\s]+", " ", text)
    # strptime would read 202611 as the first of January.
    is_too_short = spaced.isdecimal() and len(spaced) < len("20261101")
    for form in () if is_too_short else _DATE_FORMATS:
        with suppress(ValueError):
            if (parsed := datetime.strptime(f"{spaced} Z", f"{form} %z")).year in YEARS:
                return parsed.date()
    return None


def read_day_or_moment(text: str) -> date | datetime:
    """A moment keeps its offset, if it has one."""
    if day := _date_in(text):
        return day
    # An unescaped "+" in a query string arrives as a space.
    iso = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", text.upper())
    with suppress(ValueError):
        if (parsed := datetime.fromisoformat(re.sub("Z? UTC$", "Z", iso))).year in YEARS:
            return parsed
    raise ValueError(
        "must be a real date, year first or with the month's name, such as 2026-12-01 "
        "(01/12/2026 could be either of two days), or a moment such as 2026-12-01T14:30:00Z"
    )


def _number(text: str) -> float:
    return float(text.removesuffix("%").replace(",", "."))


def read_points(text: str) -> float:
    with suppress(ValueError):
        if 1 <= (points := _number(text)) <= 50:
            return points
    raise ValueError("must be 1 to 50 percentage points: write 5, not 0.05")


def read_guard_points(text: str) -> float:
    with suppress(ValueError):
        if 0.1 <= (points := _number(text)) <= 50 or points == 0:
            return points
    raise ValueError("must be 0, or 0.1 to 50 percentage points: write 1, not 0.01")


def read_milliseconds(text: str) -> int:
    """A bare 8.000 is refused, because it could mean eight or eight thousand."""
    typed = re.sub(r"[\s_]", "", text.lower())
    if match := re.fullmatch(r"(\d{1,9}|\d{1,3}(,\d{3}){1,2})(ms)?", typed):
        return int(match[1].replace(",", ""))
    if match := re.fullmatch(r"(\d{1,6}([.,]\d{1,2})?)s", typed):
        return round(_number(match[1]) * 1000)
    raise ValueError("must be whole milliseconds, such as 8000, or seconds, such as 8s")


def read_duration(text: str) -> timedelta:
    """A bare number is days."""
    units = "(?P<days>d|days?|)|(?P<hours>h|hrs?|hours?)|(?P<minutes>m|mins?|minutes?)"
    if match := re.fullmatch(rf"(\d{{1,4}}(?:[.,]\d{{1,2}})?)\s*(?:{units})", text.lower()):
        return timedelta(**{str(match.lastgroup): _number(match[1])})
    raise ValueError("must be days, hours or minutes, such as 2d, 12h or 30m")


def read_days(text: object) -> object:
    """Takes the unit off "30d" or "30 days", and leaves the number to be checked."""
    return re.sub(r"(?i)(?<=\d)\s*d(ays?)?$", "", text) if isinstance(text, str) else text


def read_ratio(text: str) -> float | None:
    """None is off."""
    if text.lower() == "off":
        return None
    number = re.fullmatch(r"(\d+(?:[.,]\d{1,2})?)\s*[x\N{MULTIPLICATION SIGN}]?", text.lower())
    if number and 1 <= (times := _number(number[1])) <= 1000:
        return times
    raise ValueError("must be 1 to 1000 times control's, such as 1.5x, or off")


def read_share(text: str) -> float:
    """A bare 1 is refused, because it could mean all the traffic or a hundredth."""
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
