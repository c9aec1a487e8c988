"""What a session's counters should be, given its thumb rows."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from response_feedback.thumbs.counters import Counts
from response_feedback.thumbs.sessions import Session
from response_feedback.thumbs.thumb import RETENTION, MessageRef


class ThumbInTable(NamedTuple):
    """A thumb row that is in the table. If it has expired, removing it still moves a counter."""

    value: int
    counted_as: int | None
    updated_at: datetime | None


class Ledger(NamedTuple):
    session: Session
    thumbs: Mapping[MessageRef, ThumbInTable]

    def marked(self) -> list[MessageRef]:
        """Thumbs that were written while the counters were off."""
        return [message for message, held in self.thumbs.items() if held.counted_as is not None]

    def has_uncounted_thumbs(self) -> bool:
        return self.session.counters is None or bool(self.marked())

    def true_counters(self, now: datetime) -> Counts | None:
        counters, created_at = self.session.counters, self.session.created_at
        if counters is None and not self.thumbs:
            return None
        rows = Counts.of(held.value for held in self.thumbs.values())
        if counters is None or (created_at and now - created_at < RETENTION):
            return rows
        # Thumbs may have expired, and then the counters are the only record of them.
        return Counts(max(rows.up, counters.up), max(rows.down, counters.down))

    def has_drifted(self, now: datetime) -> bool:
        return bool(self.marked()) or self.true_counters(now) != self.session.counters
