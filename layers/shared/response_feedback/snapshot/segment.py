"""One segment on its way from the table to its file. It can be put down, and taken up later."""

import secrets
from datetime import datetime
from itertools import groupby
from typing import Self

from pydantic_core import to_json

from response_feedback.duck import Database
from response_feedback.errors import SnapshotUnavailable, TableUnavailable
from response_feedback.snapshot.bookmark import (
    BOOKMARK_FILE,
    Bookmark,
    read_bookmark,
    save_bookmark,
)
from response_feedback.snapshot.checksum import Checksum
from response_feedback.snapshot.columns import SCORE
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import WORK_FOLDER, Manifest
from response_feedback.snapshot.parquet import parquet_of
from response_feedback.snapshot.records import UserRecords
from response_feedback.snapshot.rows import rows_of
from response_feedback.snapshot.store import Store
from response_feedback.table import keys
from response_feedback.table.table import Page

# Bounds the memory, and what a killed sweep has to read again.
ROWS_IN_A_PART = 100_000


class Segment:
    def __init__(self, store: Store, key: Key, db: Database, bookmark: Bookmark) -> None:
        self._store = store
        self._key = key
        self._db = db
        self.bookmark = bookmark
        self._lines: list[bytes] = []
        self._scores: list[bytes] = []

    @classmethod
    def resumed_from(cls, store: Store, key: Key, db: Database, manifest: Manifest) -> Self | None:
        """None also if its files are unusable, and then the segment is simply swept again."""
        bookmark = read_bookmark(store, key)
        if bookmark and bookmark.suits(manifest) and _parts_of(bookmark, store) is not None:
            return cls(store, key, db, bookmark)
        return None

    def add_page(self, page: Page, now: datetime) -> None:
        mark, users = self.bookmark, keys.user_partition("")
        for partition, rows in groupby(page.items, key=lambda item: str(item["PK"]["S"])):
            if not partition.startswith(users):
                continue
            rater = self._key.pseudonym(partition.removeprefix(users))
            if mark.user is None or mark.user.rater != rater:
                self._finish_user(now)
                if rater in mark.finished:
                    raise TableUnavailable("The table's Scan did not keep a user's rows together.")
                mark.user = UserRecords(rater)
            mark.user.add(rows, self._key, now, mark.own_paths)
        mark.after = page.after
        if page.after and len(self._lines) >= ROWS_IN_A_PART:
            self.save_progress()

    def save_progress(self) -> None:
        if self._lines:
            name = f"{WORK_FOLDER}/{secrets.token_hex(8)}.part"
            part = parquet_of(self._db, self._lines, scores=self._scores)
            self._store.write(name, part)
            self.bookmark.parts[name] = Checksum.of(part)
            self._lines, self._scores = [], []
        save_bookmark(self._store, self._key, self.bookmark)

    def finish(self, now: datetime) -> bytes:
        """The segment's Parquet file."""
        self._finish_user(now)
        parts = _parts_of(self.bookmark, self._store)
        if parts is None:
            raise SnapshotUnavailable(
                "The sweep's unfinished files are gone. Run one sweep at a time on a location."
            )
        return parquet_of(self._db, self._lines, parts, scores=self._scores)

    def _finish_user(self, now: datetime) -> None:
        mark = self.bookmark
        if mark.user:
            for row in rows_of(mark.user):
                (self._scores if row["kind"] == SCORE else self._lines).append(to_json(row))
            mark.drifted += mark.user.drifted_sessions(mark.started_at, now)
            mark.finished.add(mark.user.rater)
            mark.user = None


def _parts_of(bookmark: Bookmark, store: Store) -> list[bytes] | None:
    """None if one is lost or has changed."""
    parts = [store.read(name) or b"" for name in bookmark.parts]
    return parts if list(map(Checksum.of, parts)) == list(bookmark.parts.values()) else None


def clear_work(store: Store) -> None:
    for name in store.sizes_in(WORK_FOLDER):
        if name == BOOKMARK_FILE or name.endswith(".part"):
            store.delete(name)
