"""Read and write DynamoDB attribute values. A value of the wrong type reads as None."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from response_feedback.model import LONGEST_LABEL

Attribute = Mapping[str, Any]
Item = Mapping[str, Attribute]

# Ten digits are the seconds of any year from 2001 to 2286, and the rest are their fraction.
_SINCE_1970 = re.compile(r"(\d{10})((?:\d{3}){0,3}(?:\.\d+)?)", re.ASCII)
# A year outside these stands for "no time", as 1 and 9999 often do, and arithmetic on it overflows.
YEARS = range(1900, 3000)
# How far any clock on Earth is from UTC.
FURTHEST_BEHIND, FURTHEST_AHEAD = timedelta(hours=12), timedelta(hours=14)
_LOWEST_OFFSET = -FURTHEST_BEHIND


def text(item: Item, name: str) -> str | None:
    return item[name].get("S") if name in item else None


def label(item: Item, name: str) -> str | None:
    """A name that the host gives to a model, an agent or a release."""
    return (text(item, name) or "")[:LONGEST_LABEL] or None


def number(item: Item, name: str) -> float | None:
    digits = item[name].get("N") if name in item else None
    return None if digits is None else float(digits)


def integer(item: Item, name: str) -> int | None:
    value = number(item, name)
    return int(value) if value is not None and value.is_integer() else None


def boolean(item: Item, name: str) -> bool | None:
    return item[name].get("BOOL") if name in item else None


def nested(item: Item, name: str) -> Item:
    return item[name].get("M", {}) if name in item else {}


def plain(item: Item) -> dict[str, Any]:
    """As Python values, with floats for numbers. Sets, binary values and nulls become None."""
    found: dict[str, Any] = {}
    # One loop, with no call for each value, because a sweep does this to every cost row.
    for name, attribute in item.items():
        if "N" in attribute:
            found[name] = float(attribute["N"])
        elif "S" in attribute:
            found[name] = attribute["S"]
        elif "M" in attribute:
            found[name] = plain(attribute["M"])
        elif "L" in attribute:
            found[name] = [plain({name: element})[name] for element in attribute["L"]]
        else:
            found[name] = attribute.get("BOOL")
    return found


def moment(iso: str | None) -> datetime | None:
    """In UTC, from ISO 8601 or from the seconds, milliseconds or microseconds since 1970.

    It reads only what `time_keys` can find in an index, so that a Scan and a Query agree.
    """
    if not iso or "W" in iso:  # A date by its week, such as 2026-W49-2.
        return None
    # First, because fromisoformat would take some such numbers for a day in the 18th century.
    if iso[4:5] != "-" and (counted := since_1970(iso)):
        return counted
    try:
        parsed = datetime.fromisoformat(iso)
    except ValueError:
        return None
    if parsed.year not in YEARS:
        return None
    if parsed.tzinfo is UTC:
        return parsed
    offset = parsed.utcoffset()
    if offset is None:
        return parsed.replace(tzinfo=UTC)
    return parsed.astimezone(UTC) if _LOWEST_OFFSET <= offset <= FURTHEST_AHEAD else None


def spelt(at: datetime) -> str:
    """As the recorder writes a time, so that text sorts as time does."""
    return at.astimezone(UTC).isoformat(timespec="microseconds")


def since_1970(digits: str) -> datetime | None:
    ticks = _SINCE_1970.fullmatch(digits)
    if ticks is None:
        return None
    microseconds = ticks[2].replace(".", "").ljust(6, "0")[:6]
    return datetime.fromtimestamp(int(ticks[1]), UTC).replace(microsecond=int(microseconds))


def time_in(item: Item, name: str) -> datetime | None:
    return moment(item[name].get("S") or item[name].get("N")) if name in item else None


def expired(item: Item, now: float) -> bool:
    """DynamoDB can take days to delete a row whose time is up."""
    ttl = number(item, "ttl")
    return ttl is not None and ttl <= now


def encode(value: str | float | datetime | dict[str, Any]) -> Attribute:
    if isinstance(value, dict):
        return {"M": {name: encode(part) for name, part in value.items()}}
    if isinstance(value, bool):
        return {"BOOL": value}
    if isinstance(value, datetime):
        return {"S": value.isoformat()}
    return {"S": value} if isinstance(value, str) else {"N": str(value)}
