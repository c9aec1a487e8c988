"""Give older rows what today's have: a key in the time index, a stamp, or an expiry."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from response_feedback.model import Output
from response_feedback.stamping.service import Stamper
from response_feedback.table.backfill import RecordedRow, give_time_key, thumbs_and_recorded_rows
from response_feedback.table.pacing import Pacer, ReadBudget
from response_feedback.table.session_expiry import LastUse
from response_feedback.table.sessions import Sessions
from response_feedback.table.stamps import StampedThumb, Stamps
from response_feedback.table.table import Table
from response_feedback_cli.progress import Progress


class Backfilled(Output):
    applied: bool
    thumbs: int
    indexed: int
    stamped: int
    answer_rows: int  # Only the recorder's.
    answer_rows_indexed: int
    session_rows_given_expiry: int  # Only in a table that the construct made.


class Backfill:
    def __init__(self, table: Table, *, apply: bool, progress: Progress) -> None:
        self._table = table
        self._apply = apply
        self._progress = progress
        self._pacer = Pacer()
        self._stamps, self._stamper = Stamps(table), Stamper(table, self._pacer)
        self._thumbs = self._indexed = self._stamped = 0
        self._answer_rows = self._answer_rows_indexed = self._given_expiry = 0

    def run(self, budget: ReadBudget) -> Backfilled:
        found = thumbs_and_recorded_rows(self._table, budget, self._give_expiry)
        for _, rows in groupby(found, key=_session_of):
            self._session(rows)
            self._progress("sessions checked")
        return Backfilled(
            applied=self._apply,
            thumbs=self._thumbs,
            indexed=self._indexed,
            stamped=self._stamped,
            answer_rows=self._answer_rows,
            answer_rows_indexed=self._answer_rows_indexed,
            session_rows_given_expiry=self._given_expiry,
        )

    def _give_expiry(self, last_use: LastUse) -> None:
        if self._apply:
            self._pacer.call(Sessions(self._table).expire_with_a_row_of, *last_use)
        self._given_expiry += 1

    def _session(self, rows: Iterable[StampedThumb | RecordedRow]) -> None:
        thumbs = []
        for row in rows:
            if isinstance(row, RecordedRow):
                self._index_answer(row)
            else:
                thumbs.append(row)
        if thumbs:
            self._index_and_stamp(thumbs)

    def _index_answer(self, row: RecordedRow) -> None:
        self._answer_rows += 1
        if not row.needs_time_key:
            return
        if not self._apply or self._pacer.call(give_time_key, self._table, row):
            self._answer_rows_indexed += 1

    def _index_and_stamp(self, rows: Sequence[StampedThumb]) -> None:
        unindexed = [row.thumb for row in rows if not row.indexed]
        for thumb in unindexed if self._apply else ():
            self._pacer.call(self._stamps.add_to_index, thumb)
        self._thumbs += len(rows)
        self._indexed += len(unindexed)
        self._stamped += self._stamper.stamp_session(rows, apply=self._apply)


def _session_of(row: StampedThumb | RecordedRow) -> str:
    return row.session_id if isinstance(row, RecordedRow) else row.thumb.message.session_id
