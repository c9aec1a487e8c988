"""Time zones by their IANA names, as people type them."""

from functools import cache
from zoneinfo import available_timezones

# Files that some systems keep beside the zones. The first would be the machine's own zone.
_NOT_ZONES = {"localtime", "Factory"}


def zone_name(typed: str) -> str:
    """Letter case makes no difference, and a space can stand for an underscore."""
    name = _names().get(_plain(typed))
    if name is None:
        raise ValueError("must be an IANA time zone, such as America/Boise or UTC")
    return name


@cache
def _names() -> dict[str, str]:
    return {_plain(name): name for name in available_timezones() - _NOT_ZONES}


def _plain(name: str) -> str:
    # An unescaped "+" in a query string, as in Etc/GMT+7, arrives as a space too.
    return name.strip().lower().replace("_", " ").replace("+", " ")
