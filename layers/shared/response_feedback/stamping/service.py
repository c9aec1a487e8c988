"""Copy each settled thumb's turn facts onto it, so that the report need not read cost rows."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta

from response_feedback.errors import TableThrottled, TableUnavailable
from response_feedback.fair_order import in_fair_order
from response_feedback.table.costs import Costs
from response_feedback.table.pacing import Pacer
from response_feedback.table.stamps import StampedThumb, Stamps
from response_feedback.table.table import Table

# A thumb can arrive before its cost rows, and an answer can have several.
SETTLED_AFTER = timedelta(minutes=10)
NO_COST_ROW_AFTER = timedelta(hours=1)
RECHECKED_FOR = timedelta(days=1)
LOOKS_BACK = timedelta(days=3)
# So that listing a flood of thumbs leaves time to stamp some.
LISTING_SECONDS = 120
# What one user gets before the next has a go.
NEW_THUMBS_AT_A_TIME = 20


class Stamper:
    def __init__(self, table: Table, pacer: Pacer) -> None:
        self._now = table.now
        self._stamps = Stamps(table)
        self._costs = Costs(table)
        self._pacer = pacer

    def stamp_recent(self, keep_going: Callable[[], bool]) -> int:
        """Stamp what is new, and compare young stamps with any cost rows that came late."""
        written, failure = 0, None
        for batch in self._batches(keep_going) if keep_going() else ():
            if not keep_going():
                break
            try:
                written += self.stamp_session(batch, keep_going=keep_going)
            except TableThrottled:
                raise
            except TableUnavailable as error:
                failure = error  # One session must not hold up the rest, nor go unnoticed.
        if failure:
            raise failure
        return written

    def stamp_session(
        self,
        rows: Sequence[StampedThumb],
        *,
        apply: bool = True,
        keep_going: Callable[[], bool] = lambda: True,
    ) -> int:
        """Return how many of one session's thumbs needed a new stamp."""
        turns = self._pacer.call(self._costs.session_turns, rows[0].thumb.message.session_id)
        due = 0
        for row in rows:
            fresh = row.restamped(turns)
            if self._is_due(row, fresh, has_cost_rows=turns.seen_by(row.thumb) is not None):
                if not keep_going():
                    break
                due += 1
                if apply:
                    self._pacer.call(self._stamps.stamp, fresh)
        return due

    def _batches(self, keep_going: Callable[[], bool]) -> list[list[StampedThumb]]:
        now, stop_at = self._now(), time.monotonic() + LISTING_SECONDS
        sessions: dict[str, list[StampedThumb]] = defaultdict(list)
        for _, row in self._stamps.in_index_order(now - LOOKS_BACK, now - SETTLED_AFTER):
            if not row.stamped or now - row.thumb.updated_at < RECHECKED_FOR:
                sessions[row.thumb.message.session_id].append(row)
            if time.monotonic() > stop_at or not keep_going():
                break
        batches = [batch for rows in sessions.values() for batch in _split(rows)]
        new_first = sorted(batches, key=lambda batch: batch[0].stamped)
        return in_fair_order(new_first, lambda batch: batch[0].thumb.message.user_id)

    def _is_due(self, row: StampedThumb, fresh: StampedThumb, *, has_cost_rows: bool) -> bool:
        if fresh == row:
            return False
        if fresh.turn is None:
            return self._now() - row.thumb.updated_at >= NO_COST_ROW_AFTER
        # Without cost rows, an outdated stamp stays as it is, rather than pass for a current one.
        last_change = max(row.thumb.updated_at, fresh.turn.answered_at)
        return has_cost_rows and self._now() - last_change >= SETTLED_AFTER


def _split(rows: list[StampedThumb]) -> Iterator[list[StampedThumb]]:
    """Stamps that only need checking rarely need a write, so they all join the last batch."""
    new = [row for row in rows if not row.stamped]
    while len(new) > NEW_THUMBS_AT_A_TIME:
        yield [new.pop() for _ in range(NEW_THUMBS_AT_A_TIME)]
    yield new + [row for row in rows if row.stamped]
