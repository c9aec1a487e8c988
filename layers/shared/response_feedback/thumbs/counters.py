"""The two counters on a session row: a repairable summary of the thumb rows."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from response_feedback.thumbs.thumb import MessageId

# No function runs this long, so an older thumb has no counter update still on its way.
LONGEST_CLICK = timedelta(seconds=35)


class Counts(NamedTuple):
    up: int = 0
    down: int = 0

    @classmethod
    def of(cls, values: Iterable[int]) -> "Counts":
        values = list(values)
        return cls(values.count(1), values.count(-1))

    def shown(self) -> "Counts":
        """A counter dips below zero while a withdrawal is ahead of its put."""
        return Counts(max(self.up, 0), max(self.down, 0))


class PreviousThumb(NamedTuple):
    """What a write found on the row that it replaced or removed."""

    counted_as: int = 0
    retry_message_id: MessageId | None = None
    updated_at: datetime | None = None


def delta(replaced: PreviousThumb, value: int, counters: Counts | None, now: datetime) -> Counts:
    """How far the counters move when a row comes to hold `value`, 0 for no thumb."""
    settled = replaced.updated_at is not None and now - replaced.updated_at > LONGEST_CLICK
    # The host does not mark the thumbs that it writes while its counters are off. A settled
    # thumb on a session that has no counters can only be one that was never counted.
    before = Counts.of([] if counters is None and settled else [replaced.counted_as])
    after = Counts.of([value])
    return Counts(after.up - before.up, after.down - before.down)
