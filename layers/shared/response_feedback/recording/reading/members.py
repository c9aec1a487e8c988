"""Read an SDK's object and its dict alike."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any

from pydantic import BaseModel


def member(holder: object, *names: str) -> Any:
    """Gives the first of those that is there. A name can be a path, as in "delta.content"."""
    for name in names:
        found = holder
        for step in name.split("."):
            found = found.get(step) if isinstance(found, Mapping) else getattr(found, step, None)
        if found is not None:
            return found.value if isinstance(found, Enum) else found
    return None


def listed(holder: object, *names: str) -> Sequence[Any]:
    found = member(holder, *names)
    return found if isinstance(found, list | tuple) else ()


def as_plain(value: Any, rename: Callable[[str], str] = str) -> Any:
    """As dicts and lists, without the None that an SDK gives for what was not sent."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, list):
        return [as_plain(element, rename) for element in value]
    if isinstance(value, Mapping | BaseModel):
        parts = dict(value)
    elif hasattr(value, "__dict__"):
        parts = vars(value)
    else:
        return value
    return {rename(key): as_plain(part, rename) for key, part in parts.items() if part is not None}
