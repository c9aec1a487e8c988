"""The deployer's own dimensions: how their names are matched, and their values."""

import re
from collections.abc import Mapping, Sequence

from response_feedback.answers.facts import whole

OwnDimensions = Mapping[str, str]  # Each one's name, and its attribute's dotted path.
# A turn's value at each path. None was looked for and not found. A missing path was not looked for.
OwnValues = Mapping[str, str | None]

_VALUE = re.compile("[A-Za-z0-9._:-]{1,64}")


def folded(name: str) -> str:
    """As people type it: letter case, spaces, dashes and underscores make no difference."""
    return re.sub(r"[\s_-]", "", name).lower()


def code(value: object) -> str | None:
    """A flag or a whole number is read as it would be written."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value if _VALUE.fullmatch(value) else None
    number = whole(value)
    return str(number) if number is not None and number == value else None


def latest_of_each(calls: Sequence[OwnValues | None]) -> OwnValues | None:
    """A host may write its flag on only one of a turn's rows."""
    by_path: dict[str, str | None] = {}
    for values in calls:
        for path, value in (values or {}).items():
            by_path[path] = value or by_path.get(path)
    return by_path or None
