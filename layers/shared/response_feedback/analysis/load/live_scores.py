"""Read scores from the table, a conversation at a time, where no snapshot has them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from response_feedback.analysis.calendar import INSTANT
from response_feedback.analysis.load.relation import Relation, rows_from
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

Conversation = tuple[str, str]  # Its user and its session.

MOST_EARLIER_THUMBS = 1000


def scored_conversation(table: Table, conversation: Conversation) -> SessionRecords | None:
    """Its scores and its calls. If it has no score, the calls are not read, and it is None."""
    user_id, session_id = conversation
    if not (scores := Scores(table).in_session(user_id, session_id)):
        return None
    calls = Costs(table).in_session(session_id).calls
    return SessionRecords(calls=[call for call in calls if call.user_id == user_id], scores=scores)


def scored_before(table: Table, relation: Relation, start: datetime) -> str:
    """A query for the newest rated and scored answers from before the window, to check a judge by.

    It has the snapshot's columns. What cannot be read in time only leaves fewer answers.
    """
    rows: list[Row] = []
    thumbs: dict[Conversation, list[StampedThumb]] = defaultdict(list)

    def read(conversations: Sequence[Conversation]) -> None:
        for user_id, session_id in conversations:
            if records := scored_conversation(table, (user_id, session_id)):
                records.thumbs = thumbs[user_id, session_id]
                user = UserRecords(relation.key.pseudonym(user_id), {session_id: records})
                rows.extend(rows_of(user))

    # The other half of the time is for the sums.
    with deadline(relation.seconds_left() / 2):
        try:
            year = relation.now - RETENTION, start - INSTANT
            placed = Stamps(table).in_index_order(*year, first_page=MOST_EARLIER_THUMBS)
            for _, row in islice(placed, MOST_EARLIER_THUMBS):
                thumbs[row.thumb.message.user_id, row.thumb.message.session_id].append(row)
            parts = (list(thumbs)[n::JOINS_AT_ONCE] for n in range(JOINS_AT_ONCE))
            for worker in [in_background(read, part) for part in parts]:
                worker.result()
        except TableUnavailable as error:
            degraded("earlier thumbs with scores", error.detail)
    found = f"({rows_from(relation.engine, 'earlier.jsonl', list(rows))})"
    return scored(f"FROM {found} WHERE kind <> '{SCORE}'", f"FROM {found} WHERE kind = '{SCORE}'")
