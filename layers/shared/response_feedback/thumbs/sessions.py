"""The content-free part of a session row."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from response_feedback.thumbs.counters import Counts
from response_feedback.thumbs.thumb import RETENTION

Status = Literal["active", "archived", "deleted"]

# Indexes cannot be checked against the messages, so this is what limits made-up ones.
SPARE_THUMBS = 100
MOST_THUMBS_IF_TURNS_UNKNOWN = 2000
# Most thumbs follow their answer within minutes, and are not worth a write to its session row.
SAME_EXPIRY = timedelta(days=1)


class Session(NamedTuple):
    user_id: str
    session_id: str
    row: str  # Where the row was found. Older hosts move it on every turn.
    status: Status | None
    deleted: bool
    counters: Counts | None
    created_at: datetime | None
    last_message_at: datetime | None
    message_count: int | None
    total_cost: float | None
    expires_at: float | None = None  # In seconds since 1970.

    def expires_before_a_row_of(self, at: datetime) -> bool:
        """Whether a row that is written at that time would outlast this one."""
        too_early = (at + RETENTION - SAME_EXPIRY).timestamp()
        return self.expires_at is not None and self.expires_at < too_early

    def has_room_for_a_thumb(self) -> bool:
        held, turns = sum((self.counters or Counts()).shown()), self.message_count
        return held < (MOST_THUMBS_IF_TURNS_UNKNOWN if turns is None else turns + SPARE_THUMBS)
