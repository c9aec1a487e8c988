"""What the relation takes from the snapshot, and what is said when it cannot be used."""

from datetime import datetime, timedelta

import duckdb

from response_feedback.analysis.engine import Engine, TookTooLong
from response_feedback.analysis.load.relation import RATED, add_later_clicks, rated_rows
from response_feedback.analysis.load.sources import Segments, rows_of_files
from response_feedback.analysis.models import SnapshotState, SnapshotStatus
from response_feedback.analysis.sql import literal
from response_feedback.answers.turns import ONE_ANSWER
from response_feedback.errors import (
    SnapshotDamaged,
    SnapshotMissing,
    SnapshotPartial,
    SnapshotUnavailable,
)
from response_feedback.observability import degraded
from response_feedback.snapshot.columns import COLUMNS, NO_ROWS, TABLE
from response_feedback.snapshot.manifest import STALE_AFTER
from response_feedback.snapshot.reading import TOO_LARGE, WholeSnapshot

FAILURES = (SnapshotUnavailable, TookTooLong, duckdb.Error)
RECENT_ROWS = "recent_rows"
EVERY_COLUMN = ", ".join(name for name, _ in COLUMNS)
_STATUSES: dict[type, SnapshotStatus] = {
    SnapshotMissing: "missing",
    SnapshotPartial: "partial",
    SnapshotDamaged: "damaged",
}


class Swept:
    """An open snapshot. The engine has the rows of its recent file as `RECENT_ROWS`."""

    def __init__(self, engine: Engine, whole: WholeSnapshot, segments: Segments) -> None:
        self._engine = engine
        self.key, self.as_of, self.progress = whole.key, whole.as_of, whole.progress
        self.segments = segments
        self.gave_thumbs = False
        rows = NO_ROWS
        if whole.recent:
            rows = rows_of_files([engine.db.file("recent.parquet", whole.recent)])
        engine.view(RECENT_ROWS, f"SELECT {EVERY_COLUMN} FROM ({rows})")

    @property
    def fresh_from(self) -> datetime:
        """An answer that began after this may have been swept before it ended."""
        return self.as_of - ONE_ANSWER

    def load_thumbs(self, start: datetime) -> None:
        before = f"rated_at < {literal(self.progress.thumbs_until)}"
        older = rated_rows(TABLE, f"rated_at >= {literal(start)} AND {before}")
        self._engine.table(RATED, self.segments.result_of(older))
        add_later_clicks(self._engine, rated_rows(RECENT_ROWS, before))
        self.gave_thumbs = True

    def last_day(self) -> str:
        """A query for the segments' rows that the time index can also have."""
        return self.segments.result_of(
            f"SELECT {EVERY_COLUMN} FROM {TABLE} WHERE answered_at >= {literal(self.fresh_from)}"
        )


def state_of(as_of: datetime, now: datetime) -> SnapshotState:
    if now - as_of <= STALE_AFTER:
        return SnapshotState(status="ok", as_of=as_of.isoformat())
    detail = f"Part of the snapshot was last swept {(now - as_of) // timedelta(hours=1)} hours ago."
    return SnapshotState(status="stale", detail=detail, as_of=as_of.isoformat())


def state_after(error: Exception) -> SnapshotState:
    """`error` is one of `FAILURES`."""
    if isinstance(error, SnapshotUnavailable):
        detail = error.detail
    elif isinstance(error, TookTooLong):
        detail = f"The snapshot took too long to read. {TOO_LARGE}"
    else:  # Its text can quote a row.
        detail = f"Reading the snapshot failed ({type(error).__name__}). {TOO_LARGE}"
    status = _STATUSES.get(type(error), "unavailable")
    if status in ("damaged", "unavailable"):
        degraded("the snapshot", detail)
    return SnapshotState(status=status, detail=detail)
