"""What a user can say about an answer: closed sets and indexes, with no room for text."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import BeforeValidator, ConfigDict, Field

from response_feedback.model import Input, Output, is_none

SESSION_ID_PATTERN = "[A-Za-z0-9_.:+@=~-]{1,128}"
SESSION_ID_RULE = "must be 1 to 128 letters, digits or _ - . : + @ = ~, and not dots alone"
MESSAGE_ID_PATTERN = "[0-9]{1,9}"
LARGEST_MESSAGE_ID = 999_999_999
RETENTION = timedelta(days=365)

Value = Literal[1, -1]
Reason = Literal["wrong", "instructions", "length", "tool_failed", "outdated", "other"]
SignalKind = Literal["copy", "continue"]
REASONS: tuple[Reason, ...] = get_args(Reason)
SIGNAL_KINDS: tuple[SignalKind, ...] = get_args(SignalKind)


def _exactly_an_integer(value: object) -> object:
    # Literal[1, -1] alone lets JSON's true and 1.0 through, even in strict mode.
    if type(value) is not int:
        raise ValueError("must be the number 1 or -1")
    return value


class ThumbChoice(Input):
    model_config = ConfigDict(extra="forbid", strict=True)

    value: Annotated[Value, BeforeValidator(_exactly_an_integer)]
    reason: Reason | None = None
    retry_message_id: int | None = Field(default=None, ge=0, le=LARGEST_MESSAGE_ID)


class SignalChoice(Input):
    model_config = ConfigDict(extra="forbid", strict=True)

    kind: SignalKind


class Thumb(Output):
    value: Value
    reason: Reason | None = Field(default=None, exclude_if=is_none)
    retry_message_id: int | None = Field(default=None, exclude_if=is_none)
    updated_at: str


class MessageRef(NamedTuple):
    """One user's view of one message. Two users can hold the same session id."""

    user_id: str
    session_id: str
    message_id: int


class StoredThumb(NamedTuple):
    message: MessageRef
    value: Value
    reason: Reason | None
    retry_message_id: int | None
    updated_at: datetime
    # The judge's, by evaluator. None if not judged, or if that was not read.
    scores: Mapping[str, float] | None = None

    def public(self) -> Thumb:
        return Thumb(
            value=self.value,
            reason=self.reason,
            retry_message_id=self.retry_message_id,
            updated_at=self.updated_at.isoformat(),
        )


class StoredSignal(NamedTuple):
    message: MessageRef
    kind: SignalKind


def is_dots_alone(session_id: str) -> bool:
    """In a URL, "." and ".." would lead to another route."""
    return not session_id.strip(".")


def can_hold_thumbs(session_id: str) -> bool:
    return bool(re.fullmatch(SESSION_ID_PATTERN, session_id)) and not is_dots_alone(session_id)


def checked_id(text: str) -> str:
    """For a model's field that has a session id's limits."""
    if not can_hold_thumbs(text):
        raise ValueError(SESSION_ID_RULE)
    return text


def is_preview(session_id: str) -> bool:
    """Preview sessions have no rows, and must get none."""
    return session_id.startswith("preview-")


def can_be_rated(session_id: str) -> bool:
    """Nobody is shown the answers to an API key or to a schedule."""
    unseen = is_preview(session_id) or session_id.startswith(("api-converse-", "headless-"))
    return can_hold_thumbs(session_id) and not unseen
