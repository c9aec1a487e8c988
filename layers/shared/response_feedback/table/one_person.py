"""Every feedback row of one user, for an access request. Nothing is skipped."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from response_feedback.table import keys, values
from response_feedback.table.feedback_codec import decode_key
from response_feedback.table.projections import Projection
from response_feedback.table.stamps import StampedThumb, decode_stamped
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import MessageRef, SignalKind

_LAST_SECOND = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


class HeldRow(NamedTuple):
    """A part that is missing or cannot be read is None."""

    message: MessageRef | None
    signal: SignalKind | None
    thumb: StampedThumb | None
    clicks: int | None
    updated_at: datetime | None
    requested_at: datetime | None
    expires_at: datetime | None


def rows_held_on(table: Table, user_id: str) -> Iterator[HeldRow]:
    """From the base table, which also has thumbs that lack index keys or are about to expire."""
    partition = keys.user_partition(user_id)
    for item in table.query(keys.BASE, partition, keys.FEEDBACK_PREFIX, Projection.ALL_FEEDBACK):
        message, signal = decode_key(item) or (None, None)
        yield HeldRow(
            message,
            signal,
            decode_stamped(item, table.own_paths),
            clicks=values.integer(item, "count"),
            updated_at=values.time_in(item, "updatedAt"),
            requested_at=_since_1970(values.number(item, "requestedAt"), per_second=1000),
            expires_at=_since_1970(values.number(item, "ttl"), per_second=1),
        )


def _since_1970(ticks: float | None, per_second: int) -> datetime | None:
    if ticks is None or not 0 <= ticks / per_second < _LAST_SECOND:
        return None
    return datetime.fromtimestamp(ticks / per_second, UTC)
