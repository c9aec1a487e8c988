"""With no snapshot, find the rated and scored answers from before the window, to check a judge by.

Each thumb takes a read of its own, so only the newest are looked at.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice

from response_feedback.analysis.calendar import INSTANT
from response_feedback.analysis.load.relation import Relation, rows_from
from response_feedback.answers.scores import MessageScores
from response_feedback.background import in_background
from response_feedback.deadline import deadline
from response_feedback.errors import TableUnavailable
from response_feedback.observability import degraded
from response_feedback.snapshot.columns import SCORE
from response_feedback.snapshot.records import SessionRecords, UserRecords
from response_feedback.snapshot.rows import Row, rows_of
from response_feedback.snapshot.scoring import scored
from response_feedback.table.costs import Costs
from response_feedback.table.live_thumbs import JOINS_AT_ONCE
from response_feedback.table.scores import Scores
from response_feedback.table.stamps import StampedThumb, Stamps
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import RETENTION

MOST_THUMBS = 1000


def scored_before(table: Table, relation: Relation, start: datetime) -> str:
    """A query in the snapshot's columns. What cannot be read in time only leaves fewer answers."""
    rows: list[Row] = []

    def read(thumbs: Sequence[StampedThumb]) -> None:
        for thumb in thumbs:
            rows.extend(_rows_of(thumb, table, relation))

    # The other half of the time is for the sums.
    with deadline(relation.seconds_left() / 2):
        try:
            year = relation.now - RETENTION, start - INSTANT
            placed = Stamps(table).in_index_order(*year, first_page=MOST_THUMBS)
            thumbs = [thumb for _, thumb in islice(placed, MOST_THUMBS)]
            workers = [in_background(read, thumbs[n::JOINS_AT_ONCE]) for n in range(JOINS_AT_ONCE)]
            for worker in workers:
                worker.result()
        except TableUnavailable as error:
            degraded("earlier thumbs with scores", error.detail)
    found = f"({rows_from(relation.engine, 'earlier.jsonl', list(rows))})"
    return scored(f"FROM {found} WHERE kind <> '{SCORE}'", f"FROM {found} WHERE kind = '{SCORE}'")


def _rows_of(thumb: StampedThumb, table: Table, relation: Relation) -> Iterator[Row]:
    message = thumb.thumb.message
    if scores := Scores(table).of(message):
        calls = Costs(table).in_session(message.session_id).calls
        records = SessionRecords(
            calls=[call for call in calls if call.user_id == message.user_id],
            thumbs=[thumb],
            scores=[MessageScores(message, scores)],
        )
        rater = relation.key.pseudonym(message.user_id)
        rows = rows_of(UserRecords(rater, {message.session_id: records}))
        # An attempt that nobody rated must be there too, or its score would go to another.
        yield from (row for row in rows if _is_of(row, message.message_id))


def _is_of(row: Row, message_id: int | str) -> bool:
    return message_id in (row.get("message_id"), row.get("message_text_id"))
