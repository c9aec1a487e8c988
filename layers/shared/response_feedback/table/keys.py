"""The host's key scheme."""

import sys
from typing import NamedTuple

from response_feedback.table.values import Item, text
from response_feedback.thumbs.thumb import MessageRef, SignalKind


class Index(NamedTuple):
    name: str | None
    partition: str
    sort: str


BASE = Index(None, "PK", "SK")
BY_SESSION = Index("SessionLookupIndex", "GSI_PK", "GSI_SK")
BY_TIME = Index("UserTimestampIndex", "GSI1PK", "GSI1SK")

SESSION_ROW = "META"
SESSION_PREFIX = "S"  # All that "S#..." and the oldest form, "SESSION#...", have in common.
COST_PREFIX = "C#"
FEEDBACK_PREFIX = "F#"


def user_partition(user_id: str) -> str:
    return f"USER#{user_id}"


def session_partition(session_id: str) -> str:
    return f"SESSION#{session_id}"


def thumb_partition(value: int) -> str:
    return "FEEDBACK#up" if value == 1 else "FEEDBACK#down"


def current_session_row(session_id: str) -> str:
    return f"S#{session_id}"


def feedback_prefix(session_id: str | None) -> str:
    # The closing "#" keeps session "a" apart from session "ab".
    return FEEDBACK_PREFIX if session_id is None else f"{FEEDBACK_PREFIX}{session_id}#"


def feedback_suffix(message: MessageRef, kind: SignalKind | None = None) -> str:
    return f"{message.message_id}#{kind}" if kind else str(message.message_id)


def key(user_id: str, sort_key: str) -> Item:
    return {"PK": {"S": user_partition(user_id)}, "SK": {"S": sort_key}}


def feedback_key(message: MessageRef, kind: SignalKind | None = None) -> Item:
    sort_key = feedback_prefix(message.session_id) + feedback_suffix(message, kind)
    return key(message.user_id, sort_key)


def owner(item: Item) -> str:
    # Interned, because a report groups by it many times over.
    return sys.intern(str(item["PK"]["S"]).removeprefix("USER#"))


def session_id_of(item: Item) -> str:
    """Empty if the row has no such key."""
    return (text(item, BY_SESSION.partition) or "").removeprefix(session_partition(""))
