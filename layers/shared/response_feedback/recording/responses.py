"""Take the model's id and the usage object from a provider's response, and look at nothing else."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

from pydantic import BaseModel

from response_feedback.errors import InvalidInput

_MODEL_NAMES = ("model", "modelVersion", "model_version")
USAGE_NAMES = ("usage", "usageMetadata", "usage_metadata")
# Where a stream's last event holds them: in OpenAI's responses, and in Bedrock's.
_ENVELOPES = ("response", "metadata")


def model_and_usage(response: object) -> tuple[object, Mapping[str, Any]]:
    """Of an SDK's object or its dict. The usage is empty if the response has none."""
    for holder in (response, *(member(response, name) for name in _ENVELOPES)):
        model, usage = member(holder, *_MODEL_NAMES), member(holder, *USAGE_NAMES)
        if usage is not None:
            if not isinstance(plain := as_plain(usage), dict):
                raise InvalidInput("usage: must be the provider's usage object")
            return model, plain
        if model is not None:
            return model, {}
    if isinstance(response, Mapping) and response.keys() & USAGE_NAMES:
        return None, {}
    raise InvalidInput("response: has no model and no usage. Of a stream, add its final message")


def member(holder: object, *names: str) -> Any:
    found = (
        holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
        for name in names
    )
    return next((value for value in found if value is not None), None)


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
