"""Refresh the snapshot a segment at a time, oldest first, within a budget of read units."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from response_feedback.duck import Database, database
from response_feedback.errors import SnapshotDamaged, SnapshotMissing
from response_feedback.model import Output
from response_feedback.observability import Metric, count, logger
from response_feedback.snapshot.bookmark import Bookmark
from response_feedback.snapshot.columns import FORMAT_VERSION, TABLE
from response_feedback.snapshot.erasures import raters_in, without_erased
from response_feedback.snapshot.feed import Feed
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import (
    REFRESHED_EVERY,
    SEGMENTS,
    WORK_FOLDER,
    Manifest,
    segment_file,
)
from response_feedback.snapshot.manifest_file import read_manifest, save_manifest
from response_feedback.snapshot.publishing import publish_segment, verified
from response_feedback.snapshot.recent import RECENT_FILE, opened
from response_feedback.snapshot.segment import Segment, clear_work
from response_feedback.snapshot.store import Store
from response_feedback.table import keys
from response_feedback.table.pacing import ReadBudget
from response_feedback.table.projections import Projection
from response_feedback.table.table import Table

DRIFTED_SESSIONS_NAMED = 100  # For each segment.
_ROW_PREFIXES = (keys.COST_PREFIX, keys.FEEDBACK_PREFIX, keys.SCORE_PREFIX, keys.SESSION_PREFIX)
_NEVER = datetime.min.replace(tzinfo=UTC)


class SweepSummary(Output):
    segments: int
    rows_read: int
    read_units: float
    drifted_sessions: int
    as_of: str | None


class Sweep:
    """Two at once overwrite each other's files, which readers then refuse as damaged."""

    def __init__(
        self,
        table: Table,
        store: Store,
        budget: ReadBudget,
        *,
        counters_on: bool,
        progress: Callable[[str, float], None] = lambda _step, _amount: None,
    ) -> None:
        self._table = table
        self._store = store
        self._budget = budget
        self._counters_on = counters_on
        self._progress = progress
        self._segments = self._rows_read = self._drifted = 0
        self._raters: dict[str, datetime] = {}  # When each was swept, if that was in this run.
        self._key, self._manifest = self._open()
        self._mend()

    def refresh_due(self) -> SweepSummary:
        """One segment, which spreads a day's runs evenly, and any that are missing or overdue."""
        overdue_before = self._table.now() - REFRESHED_EVERY
        with database() as db:
            if self._sweep_next(db):
                self._sweep_older_than(overdue_before, db)
        self.refresh_recent()
        return self._summary()

    def refresh_all(self) -> SweepSummary:
        """Goes on from where an interrupted call stopped, unless that was over a day ago."""
        manifest, now = self._manifest, self._table.now()
        if not manifest.refreshing_since or now - manifest.refreshing_since > REFRESHED_EVERY:
            manifest.refreshing_since = now
            clear_work(self._store)
            # It is made afresh, because a user who was erased while new is in no segment.
            self._store.delete(RECENT_FILE)
            self._save()
        else:
            self._recheck_swept_since(manifest.refreshing_since)
        with database() as db:
            if self._sweep_older_than(manifest.refreshing_since, db):
                manifest.refreshing_since = None
                self._save()
        self.refresh_recent()
        return self._summary()

    def refresh_recent(self) -> None:
        """Reads only what was written since the last run, from the time index."""
        with database() as db:
            Feed(self._table, self._store, self._key, self._manifest).refresh(db, self._raters)

    def age(self) -> timedelta:
        """Of its oldest segment. While one is missing, the time since the first sweep began."""
        return self._table.now() - (self._manifest.as_of() or self._manifest.created_at)

    def _open(self) -> tuple[Key, Manifest]:
        try:
            key, manifest = read_manifest(self._store, self._table.name, self._table.now())
        except (SnapshotMissing, SnapshotDamaged):
            key = Key.kept_in(self._store) or Key.new_in(self._store)
            return key, self._start_again(key)
        if manifest.lacks(self._table.own_paths):
            return key, self._start_again(key)
        manifest.key_id = key.id  # An unsigned manifest has another.
        manifest.own_paths = self._table.own_paths
        return key, manifest

    def _start_again(self, key: Key) -> Manifest:
        clear_work(self._store)
        return Manifest(
            format_version=FORMAT_VERSION,
            table=self._table.name or "",
            key_id=key.id,
            created_at=self._table.now(),
            segments=SEGMENTS,
            swept_at={},
            own_paths=self._table.own_paths,
        )

    def _mend(self) -> None:
        """What a listing shows. Other damage goes when its segment's turn comes."""
        manifest, sizes = self._manifest, self._store.sizes_in(TABLE)
        for segment, name in enumerate(manifest.files()):
            if not manifest.allows_size(segment, sizes.get(name)):
                manifest.forget(segment)
        # Athena would count a stray file's rows. It is not ours, so it is moved and not deleted.
        for name in sizes.keys() - manifest.files():
            self._store.write(
                f"{WORK_FOLDER}/{name.replace('/', '-')}", self._store.read(name) or b""
            )
            self._store.delete(name)
            logger.warning(f"A file that is not a segment was moved to {WORK_FOLDER}/")

    def _recheck_swept_since(self, moment: datetime) -> None:
        """Segments swept since `moment` get no other turn in this refresh, so check their bytes."""
        for segment in range(self._manifest.segments):
            if self._swept_at(segment) >= moment:
                parquet = self._store.read(segment_file(segment)) or b""
                if not verified(self._key, self._manifest, segment, parquet):
                    self._manifest.forget(segment)

    def _save(self) -> None:
        save_manifest(self._store, self._key, self._manifest)

    def _sweep_older_than(self, moment: datetime, db: Database) -> bool:
        while self._swept_at(self._oldest()) < moment:
            if not self._sweep_next(db):
                return False
        return True

    def _swept_at(self, segment: int) -> datetime:
        return self._manifest.swept_at.get(segment, _NEVER)

    def _oldest(self) -> int:
        return min(range(self._manifest.segments), key=self._swept_at)

    def _sweep_next(self, db: Database) -> bool:
        """False if the time ran out. The next run then goes on with this segment."""
        segment = self._next_segment(db)
        mark = segment.bookmark
        while self._read_page(segment):
            if mark.after is None:
                parquet = segment.finish(self._table.now())
                self._forget_erased(db, mark, parquet)
                publish_segment(
                    self._store, self._key, self._manifest, mark.segment, parquet, mark.started_at
                )
                clear_work(self._store)
                self._report_drift(mark.drifted)
                self._segments += 1
                self._progress(f"segments swept (of {self._manifest.segments})", 1)
                return True
        return False

    def _forget_erased(self, db: Database, mark: Bookmark, parquet: bytes) -> None:
        """A user with no row left is not in the Scan, so the file that it replaces names them."""
        store, key, manifest = self._store, self._key, self._manifest
        if not (recent := opened(store.read(RECENT_FILE), key, manifest)):
            return
        raters, earlier = set(mark.finished), store.read(segment_file(mark.segment))
        if earlier and verified(key, manifest, mark.segment, earlier):
            raters |= raters_in(db, earlier)
        self._raters |= dict.fromkeys(raters, mark.started_at)
        kept = without_erased(db, recent, parquet, raters, mark.started_at)
        store.write(RECENT_FILE, kept.sealed(key))

    def _next_segment(self, db: Database) -> Segment:
        store, key, manifest = self._store, self._key, self._manifest
        # After a run's first segment, a bookmark could only be another sweep's.
        if not self._segments and (resumed := Segment.resumed_from(store, key, db, manifest)):
            return resumed
        bookmark = Bookmark(self._oldest(), self._table.now(), manifest.own_paths)
        return Segment(store, key, db, bookmark)

    def _read_page(self, segment: Segment) -> bool:
        mark, page = segment.bookmark, None
        segment_of = mark.segment, self._manifest.segments
        try:
            page = self._budget.read(
                lambda rows: self._table.scan_page(
                    _ROW_PREFIXES, Projection.SWEEP, segment_of, mark.after, rows
                )
            )
        finally:
            # Out of time, failed or interrupted: what has been paid for is kept.
            if page is None and mark.after:
                self._save()
                segment.save_progress()
        if page:
            segment.add_page(page, self._table.now())
            self._rows_read += page.rows_read
            self._progress("rows read", page.rows_read)
            self._progress("read units", page.read_units)
        return page is not None

    def _report_drift(self, sessions: list[str]) -> None:
        if sessions and self._counters_on:
            named = sessions[:DRIFTED_SESSIONS_NAMED]
            logger.warning("Sessions whose counters have drifted", rows=len(sessions), ids=named)
            count(Metric.DRIFTED_SESSIONS, len(sessions))
            self._drifted += len(sessions)

    def _summary(self) -> SweepSummary:
        as_of = self._manifest.as_of()
        return SweepSummary(
            segments=self._segments,
            rows_read=self._rows_read,
            read_units=self._budget.spent,
            drifted_sessions=self._drifted,
            as_of=as_of.isoformat() if as_of else None,
        )
