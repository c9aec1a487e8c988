"""Bring the file of recent rows up to date from the time index."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from math import inf

from pydantic_core import to_json

from response_feedback.answers.attempts import is_open
from response_feedback.answers.turns import ONE_ANSWER
from response_feedback.deadline import seconds_left
from response_feedback.duck import Database
from response_feedback.errors import TableUnavailable
from response_feedback.snapshot.columns import (
    NO_ROWS,
    ONE_ANSWER_PER,
    ONE_THUMB_PER,
    SCORE,
    THUMB,
    rows_in,
    same_in,
)
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import REFRESHED_EVERY, SCAN_LAG, Manifest
from response_feedback.snapshot.parquet import parquet_of, parquet_of_query
from response_feedback.snapshot.recent import RECENT_FILE, Progress, Recent, opened, progress_of
from response_feedback.snapshot.rows import Row, thumb_row
from response_feedback.snapshot.store import Store
from response_feedback.snapshot.writes import INDEX_LAG, answer_rows, by_message, with_pseudonyms
from response_feedback.table.answer_index import WrittenCall, written_between
from response_feedback.table.live_thumbs import LiveThumbs
from response_feedback.table.table import Table

# By then a thumb has its stamp, and is rarely withdrawn. The index would not show a withdrawal.
THUMBS_SETTLE_IN = timedelta(hours=1)
# A backlog is read and saved in steps, so that one too long for a run still shrinks.
LONGEST_STEP = timedelta(hours=3)
SECONDS_FOR_A_STEP = 30

# A message's thumbs stay or go together, because they replace all that a segment has for it. So do
# its scores.
_GIVEN_LATER = f"('{THUMB}', '{SCORE}')"
_MERGED = f"""
    WITH new AS ({rows_in("$lines")}), old AS ({NO_ROWS} UNION ALL BY NAME FROM read_parquet($old)),
    later AS (
        SELECT *, epoch(max(rated_at) OVER message) AS given_at
        FROM old WHERE kind IN {_GIVEN_LATER}
        WINDOW message AS (PARTITION BY kind, {", ".join(ONE_THUMB_PER)})
    ),
    swept AS (SELECT unnest($raters::bigint[]) AS rater, unnest($times::double[]) AS swept_at)
    FROM new
    UNION ALL BY NAME
    FROM old
    ANTI JOIN new ON new.kind NOT IN {_GIVEN_LATER} AND {same_in("old", "new", ONE_ANSWER_PER)}
    WHERE old.kind NOT IN {_GIVEN_LATER} AND epoch(old.answered_at) >= $answers_from
    UNION ALL BY NAME
    SELECT * EXCLUDE (given_at) FROM later
    ANTI JOIN new ON new.kind = later.kind AND {same_in("later", "new", ONE_THUMB_PER)}
    ANTI JOIN swept ON swept.rater = later.rater AND given_at < swept_at
    WHERE given_at >= $thumbs_from
"""


class Feed:
    def __init__(self, table: Table, store: Store, key: Key, manifest: Manifest) -> None:
        self._table = table
        self._store = store
        self._key = key
        self._manifest = manifest
        self._swept_until = manifest.oldest_sweep()

    def refresh(self, db: Database, swept: Mapping[str, datetime]) -> None:
        """`swept` has each rater whose segment was just replaced, and when its sweep began.

        Their older thumbs and scores leave this file, so that an erasure reaches both in one run.
        """
        recent = opened(self._store.read(RECENT_FILE), self._key, self._manifest)
        progress = progress_of(recent, self._manifest)
        parquet = recent.parquet if recent else parquet_of(db, [])
        now = self._table.now()
        while True:
            until = min(progress.answers_until + LONGEST_STEP, now)
            thumbs_until = max(progress.thumbs_until, until - THUMBS_SETTLE_IN)
            answers, unsettled = self._answers(progress, until)
            rows = [*answers, *self._thumbs(progress.thumbs_until, thumbs_until)]
            parquet = self._merged(db, parquet, rows, swept)
            progress = progress.model_copy(
                update={
                    "answers_until": until,
                    "thumbs_until": thumbs_until,
                    "unsettled": unsettled,
                }
            )
            self._store.write(RECENT_FILE, Recent(progress, parquet).sealed(self._key))
            if until == now or seconds_left() < SECONDS_FOR_A_STEP:
                return

    def _answers(self, progress: Progress, until: datetime) -> tuple[list[Row], list[WrittenCall]]:
        new = written_between(self._table, progress.answers_until - INDEX_LAG, until)
        settled: list[Row] = []
        unsettled: list[WrittenCall] = []
        calls = with_pseudonyms(new, self._key, settled.append)
        for message in by_message(calls, progress.unsettled):
            if until > max(map(_settles_at, message)):
                settled += answer_rows(message, until)
            else:
                unsettled += message
        return settled, unsettled

    def _thumbs(self, start: datetime, end: datetime) -> Iterator[Row]:
        live = LiveThumbs(self._table)
        if start < end:
            live.read_back_to(start, end, stop_at=inf)
        read = live.joined(end, stop_at=inf)
        if read.is_cut_short:
            raise TableUnavailable("Recent thumbs could not all be read for the snapshot.")
        for thumb, turn in read.answers:
            yield thumb_row(thumb, turn) | {
                "rater": int(self._key.pseudonym(thumb.message.user_id))
            }

    def _merged(
        self, db: Database, parquet: bytes, rows: list[Row], swept: Mapping[str, datetime]
    ) -> bytes:
        return parquet_of_query(
            db,
            _MERGED,
            lines=db.file("recent.jsonl", b"\n".join(map(to_json, rows))),
            old=db.file("recent.parquet", parquet),
            raters=list(map(int, swept)),
            times=[(at - SCAN_LAG).timestamp() for at in swept.values()],
            answers_from=(self._swept_until - ONE_ANSWER).timestamp(),
            thumbs_from=(self._swept_until - SCAN_LAG).timestamp(),
        )


def _settles_at(write: WrittenCall) -> datetime:
    """A block that is still open will be written again, unless its process has died."""
    return write.written_at + (REFRESHED_EVERY if is_open(write.call) else ONE_ANSWER)
