"""What a user can say about an answer: closed sets and ids, with no room for text."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import BeforeValidator, ConfigDict, Field, PlainValidator, ValidationInfo

from response_feedback.model import Input, Output, is_none

SESSION_ID_PATTERN = "[A-Za-z0-9_.:+@=~-]{1,128}"
SESSION_ID_RULE = "must be 1 to 128 letters, digits or _ - . : + @ = ~, and not dots alone"
MESSAGE_ID_PATTERN = "[0-9]{1,9}"
LARGEST_MESSAGE_ID = 999_999_999
RETENTION = timedelta(days=365)
# The validation context of a deployment with no host, whose message ids can be text.
WITH_TEXT_IDS = "text ids"

MessageId = int | str  # Up to nine digits are always the number.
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


def message_id_in(text: str) -> MessageId | None:
    # Python's own parsing would also take "+1", "1_0", "1.0" and digits of other scripts.
    if re.fullmatch(MESSAGE_ID_PATTERN, text):
        return int(text)
    return text if can_hold_thumbs(text) else None


def checked_message_id(value: object) -> MessageId:
    if type(value) is int and 0 <= value <= LARGEST_MESSAGE_ID:
        return value
    if not isinstance(value, str):
        # JavaScript rounds a long number, so the id that arrived may not be the app's.
        raise ValueError("must be a whole number of at most nine digits, or else be text")
    if (message_id := message_id_in(value)) is None:
        raise ValueError(SESSION_ID_RULE)
    return message_id


def _sent_message_id(value: object, info: ValidationInfo) -> MessageId:
    if isinstance(value, str) and info.context != WITH_TEXT_IDS:
        raise ValueError(
            "must be a whole number of at most nine digits, because the host's own code reads "
            "these rows. Text ids need token sign-in"
        )
    return checked_message_id(value)


def in_id_order(message_id: MessageId) -> tuple[bool, MessageId]:
    """A sort key, because a session can hold both kinds."""
    return isinstance(message_id, str), message_id


SentMessageId = Annotated[
    MessageId,
    PlainValidator(
        _sent_message_id,
        json_schema_input_type=Annotated[int, Field(ge=0, le=LARGEST_MESSAGE_ID)]
        | Annotated[str, Field(pattern=f"^{SESSION_ID_PATTERN}$")],
    ),
]


class ThumbChoice(Input):
    model_config = ConfigDict(extra="forbid", strict=True)

    value: Annotated[Value, BeforeValidator(_exactly_an_integer)]
    reason: Reason | None = None
    retry_message_id: SentMessageId | None = None


class SignalChoice(Input):
    model_config = ConfigDict(extra="forbid", strict=True)

    kind: SignalKind


class Thumb(Output):
    value: Value
    reason: Reason | None = Field(default=None, exclude_if=is_none)
    retry_message_id: MessageId | None = Field(default=None, exclude_if=is_none)
    updated_at: str


class MessageRef(NamedTuple):
    """One user's view of one message. Two users can hold the same session id."""

    user_id: str
    session_id: str
    message_id: MessageId


ThumbId = tuple[MessageRef, datetime]  # A message has a thumb for each attempt that was rated.


class StoredThumb(NamedTuple):
    message: MessageRef
    value: Value
    reason: Reason | None
    retry_message_id: MessageId | None
    updated_at: datetime
    # The judge's, by evaluator. None if not judged, or if that was not read.
    scores: Mapping[str, float] | None = None

    @property
    def id(self) -> ThumbId:
        return self.message, self.updated_at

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


def expiry_of(written_at: datetime) -> int:
    """The `ttl` of a row, in seconds since 1970."""
    return int((written_at + RETENTION).timestamp())
