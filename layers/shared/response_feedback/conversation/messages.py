"""The two routes that return a user's own thumbs, and the list that we make with no host."""

import base64
import math
from collections.abc import Mapping

from pydantic import Field

from response_feedback.answers.turn_facts import Turn
from response_feedback.errors import InvalidInput
from response_feedback.model import Input, Output, is_none
from response_feedback.thumbs.thumb import MessageId, Thumb

LARGEST_PAGE = 1000


class SessionThumbs(Output):
    feedback: dict[MessageId, Thumb]


class Paging(Input):
    """Left as text, because a host is the one to judge them."""

    limit: str | None = Field(default=None, description="Messages per page, 1 to 1000.")
    next_token: str | None = Field(
        default=None, validation_alias="next_token", description="The last page's nextToken."
    )


class ModelInfo(Output):
    model_id: str


class MessageMetadata(Output):
    cost: float | None = Field(default=None, exclude_if=is_none)
    model_info: ModelInfo | None = Field(default=None, exclude_if=is_none)
    feedback: Thumb | None = Field(default=None, exclude_if=is_none)


class Message(Output):
    id: str
    metadata: MessageMetadata | None = None


class MessageList(Output):
    messages: list[Message]
    next_token: str | None = Field(default=None, exclude_if=is_none)


def list_messages(
    session_id: str,
    turns: Mapping[MessageId, Turn],
    thumbs: Mapping[MessageId, Thumb],
    paging: Paging,
) -> MessageList:
    """Every message that has a cost row or a thumb, paged as the host pages."""

    def message(index: MessageId) -> Message:
        turn = turns.get(index)
        metadata = MessageMetadata(
            cost=turn.cost_usd if turn else None,
            model_info=ModelInfo(model_id=turn.model) if turn and turn.model else None,
            feedback=thumbs.get(index),
        )
        shown_id = index if isinstance(index, str) else f"msg-{session_id}-{index}"
        return Message(id=shown_id, metadata=metadata)

    def place(index: MessageId) -> tuple[float, MessageId]:
        """Numbers come first. Text has no order of its own, so it takes that of its answers."""
        if isinstance(index, int):
            return -math.inf, index
        return turns[index].answered_at.timestamp() if index in turns else math.inf, index

    indexes = sorted({*turns, *thumbs}, key=place)
    start = _offset(paging.next_token)
    end = start + (_limit(paging.limit) if paging.limit else len(indexes))
    return MessageList(
        messages=[message(index) for index in indexes[start:end]],
        next_token=base64.b64encode(b"%d" % end).decode() if end < len(indexes) else None,
    )


def _limit(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 4 and 1 <= int(text) <= LARGEST_PAGE):
        raise InvalidInput(f"limit: must be a whole number from 1 to {LARGEST_PAGE}")
    return int(text)


def _offset(token: str | None) -> int:
    try:
        return max(int(base64.b64decode(token or "")), 0)
    except ValueError:
        return 0
