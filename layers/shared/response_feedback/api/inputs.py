"""What routes accept: models with a `path`, and perhaps a `query` or a `body`."""

import re
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, Json, ValidationError
from pydantic_core import ErrorDetails

from response_feedback.api.request import LARGEST_BODY_BYTES, Request
from response_feedback.errors import InvalidInput
from response_feedback.model import Input, ModelT
from response_feedback.thumbs.thumb import (
    SESSION_ID_PATTERN,
    MessageRef,
    SentMessageId,
    SignalChoice,
    ThumbChoice,
    checked_id,
    is_dots_alone,
    message_id_in,
)

InputT = TypeVar("InputT", bound=Input)

_WHOLE, _NUMBER, _FLAG = "must be a whole number", "must be a number", "must be true or false"
# By the type of pydantic's error. Its other messages need only a new beginning.
_IN_PLAIN_WORDS = {
    "missing": "must be given",
    **dict.fromkeys(("int_parsing", "int_parsing_size", "int_type", "int_from_float"), _WHOLE),
    **dict.fromkeys(("float_parsing", "float_type", "finite_number"), _NUMBER),
    **dict.fromkeys(("bool_parsing", "bool_type"), _FLAG),
    "string_type": "must be text",
    "greater_than_equal": "must be at least {ge:,}",
    "less_than_equal": "must be at most {le:,}",
}


def _number_if_digits(text: str) -> int | str:
    return text if (found := message_id_in(text)) is None else found


def _not_dots_alone(session_id: str) -> str:
    if is_dots_alone(session_id):
        raise ValueError("must not be dots alone")
    return session_id


class SessionPath(Input):
    # Path parameters arrive decoded, so without this "%23" would put "#" into a key.
    session_id: Annotated[
        str, Field(pattern=f"^{SESSION_ID_PATTERN}$"), BeforeValidator(checked_id)
    ]


class HostSessionPath(SessionPath):
    """The host allows any id. One that cannot hold thumbs still gets the host's answer."""

    session_id: Annotated[str, AfterValidator(_not_dots_alone)]


class MessagePath(SessionPath):
    message_id: Annotated[SentMessageId, BeforeValidator(_number_if_digits)]

    def of(self, user_id: str) -> MessageRef:
        return MessageRef(user_id, self.session_id, self.message_id)


class NamePath(Input):
    name: str


class OnSession(Input):
    path: SessionPath


class OnHostSession(OnSession):
    path: HostSessionPath


class OnMessage(Input):
    path: MessagePath


class ThumbOnMessage(OnMessage):
    body: Json[ThumbChoice]


class SignalOnMessage(OnMessage):
    body: Json[SignalChoice]


def parse(
    model: type[InputT],
    request: Request,
    context: str | None = None,
    largest_body: int = LARGEST_BODY_BYTES,
) -> InputT:
    body = request.body(largest_body)
    return validated(model, context, path=request.path, query=request.query, body=body)


def validated(model: type[ModelT], context: str | None = None, /, **given: object) -> ModelT:
    """pydantic's own error would quote the value, and so put text into a reply or a log."""
    try:
        return model.model_validate(given, context=context)
    except ValidationError as error:
        raise InvalidInput(explain(error)) from None


def explain(error: ValidationError) -> str:
    """Name each field and its fault, and quote nothing that was sent."""
    return "; ".join(dict.fromkeys(_explain_one(fault) for fault in error.errors()))


def _explain_one(fault: ErrorDetails) -> str:
    if fault["type"] == "extra_forbidden":
        # The key itself is the caller's text.
        holder = next((part for part in fault["loc"][-2::-1] if isinstance(part, str)), "body")
        return f"{holder}: holds a key that is not allowed"
    fields = [part for part in fault["loc"] if isinstance(part, str)]
    if plain := _IN_PLAIN_WORDS.get(fault["type"]):
        message = plain.format_map(fault.get("ctx", {}))
    else:
        message = re.sub(r"^\w+ should ", "must ", fault["msg"]).removeprefix("Value error, ")
    return f"{fields[-1]}: {message}" if fields else message
