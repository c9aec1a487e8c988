"""Take erased answers out of the recent file. Only a sweep can show that a row has gone."""

from collections.abc import Set
from datetime import datetime

from response_feedback.answers.turns import ONE_ANSWER
from response_feedback.duck import Database
from response_feedback.snapshot.columns import SCORE, THUMB
from response_feedback.snapshot.parquet import parquet_of_query
from response_feedback.snapshot.recent import Recent
from response_feedback.snapshot.writes import INDEX_LAG
from response_feedback.table.answer_index import WrittenCall
from response_feedback.thumbs.thumb import can_be_rated

_MESSAGE = """concat_ws(
    ' ', rater, CASE WHEN rateable THEN session_id END, message_id, message_text_id
)"""
_SWEPT_MESSAGES = f"SELECT {_MESSAGE} FROM read_parquet($segment) WHERE kind <> '{THUMB}'"
_WITHOUT_ERASED = f"""
    FROM read_parquet($recent)
    WHERE kind IN ('{THUMB}', '{SCORE}')
        OR rater NOT IN (SELECT unnest($raters::bigint[]))
        OR {_MESSAGE} IN ({_SWEPT_MESSAGES})
"""


def raters_in(db: Database, segment: bytes) -> set[str]:
    path = db.file("earlier.parquet", segment)
    found = db.connection.execute("SELECT DISTINCT rater FROM read_parquet(?)", [path])
    return {str(rater) for (rater,) in found.fetchall()}


def without_erased(
    db: Database, recent: Recent, segment: bytes, raters: Set[str], swept_at: datetime
) -> Recent:
    """Drops those raters' answers that were written before their sweep, which did not find them."""
    path = db.file("swept.parquet", segment)
    found = db.connection.execute(_SWEPT_MESSAGES, {"segment": path}).fetchall()
    swept, seen_until = {message for (message,) in found}, swept_at - INDEX_LAG

    def is_erased(write: WrittenCall) -> bool:
        would_be_found = write.call.user_id in raters and write.written_at < seen_until
        return would_be_found and _message_of(write) not in swept

    progress, parquet = recent
    # A row keeps no time of writing, but none enters the file until it is this old.
    if progress.answers_until - ONE_ANSWER < seen_until:
        files = {"recent": db.file("recent.parquet", parquet), "segment": path}
        parquet = parquet_of_query(db, _WITHOUT_ERASED, raters=list(map(int, raters)), **files)
    unsettled = [write for write in progress.unsettled if not is_erased(write)]
    return Recent(progress.model_copy(update={"unsettled": unsettled}), parquet)


def _message_of(write: WrittenCall) -> str:
    session = [write.session_id] if can_be_rated(write.session_id) else []
    return " ".join([write.call.user_id, *session, str(write.call.message_id)])
