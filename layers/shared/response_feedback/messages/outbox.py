"""Messages are stored with the change that they tell of, so that none is lost.

Each is sent once, unless the note that it was sent is lost.
"""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, Protocol, Self, TypeVar

from response_feedback.errors import Conflict
from response_feedback.messages.formats import Message
from response_feedback.messages.topic import Send

MOST_UNSENT = 20  # Where nothing ever sends them, the oldest go.
CLAIM_LASTS = timedelta(minutes=5)  # Shorter than the time between scheduled runs.


class Unsent(Message):
    key: str


class Outbox(Protocol):
    @property
    def unsent(self) -> list[Unsent]: ...
    @property
    def sending_since(self) -> datetime | None: ...
    def model_copy(self, *, update: Mapping[str, Any]) -> Self: ...


BoxT = TypeVar("BoxT", bound=Outbox)
StoredT = TypeVar("StoredT")


def with_message(box: BoxT, message: Message, key: str) -> BoxT:
    unsent = [*box.unsent, Unsent(key=key, **dict(message))]
    return box.model_copy(update={"unsent": unsent[-MOST_UNSENT:]})


def send_unsent(
    box: BoxT,
    send: Send,
    now: datetime,
    put: Callable[[BoxT], StoredT],
    update: Callable[[StoredT, Callable[[BoxT], BoxT]], object],
) -> int:
    """Returns how many were sent. It claims them first, so that two senders do not both send.

    `put` raises `Conflict` if the box has changed. `update` applies a change to the latest one.
    """
    if not box.unsent or (box.sending_since and now - box.sending_since < CLAIM_LASTS):
        return 0
    try:
        claimed = put(box.model_copy(update={"sending_since": now}))
    except Conflict:
        return 0  # Whoever wrote meanwhile sends them, or else the next run does.
    sent: set[str] = set()

    def without_the_sent(latest: BoxT) -> BoxT:
        unsent = [one for one in latest.unsent if one.key not in sent]
        return latest.model_copy(update={"unsent": unsent, "sending_since": None})

    try:
        for one in box.unsent:
            send(one)
            sent.add(one.key)
    finally:
        update(claimed, without_the_sent)
    return len(sent)
