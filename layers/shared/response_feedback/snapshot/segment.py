"""One segment on its way from the table to its file. It can be put down, and taken up later."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from response_feedback.duck import Database
from response_feedback.errors import TableUnavailable
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import WORK_FOLDER
from response_feedback.snapshot.parquet import is_sound, parquet_of, with_checksum
from response_feedback.snapshot.records import UserRecords
from response_feedback.snapshot.rows import rows_of
from response_feedback.snapshot.store import Store
from response_feedback.table import keys
from response_feedback.table.table import Page

BOOKMARK_FILE = f"{WORK_FOLDER}/bookmark"
# Bounds the memory, and what a killed sweep has to read again.
ROWS_IN_A_PART = 100_000


@dataclass
class Bookmark:
    segment: int
    started_at: datetime
    after: dict[str, Any] | None = None  # The Scan's position.
    parts: list[str] = field(default_factory=list)  # Files of the users who are finished.
    user: UserRecords | None = None  # The one who may have more rows.
    finished: set[str] = field(default_factory=set)
    drifted: list[str] = field(default_factory=list)


_BOOKMARK = TypeAdapter(Bookmark)


class Segment:
    def __init__(self, store: Store, key: Key, db: Database, bookmark: Bookmark) -> None:
        self._store = store
        self._key = key
        self._db = db
        self.bookmark = bookmark
        self._lines: list[bytes] = []

    @classmethod
    def put_down_in(cls, store: Store, key: Key, db: Database) -> Self | None:
        """None also if its files are unusable, and then the segment is simply swept again."""
        try:
            bookmark = _BOOKMARK.validate_json(key.unseal(store.read(BOOKMARK_FILE) or b""))
        except ValidationError:
            return None
        if all(is_sound(part, store.read(part) or b"", key) for part in bookmark.parts):
            return cls(store, key, db, bookmark)
        return None

    def add_page(self, page: Page, now: datetime, own_paths: Collection[str]) -> None:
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
            mark.user.add(rows, self._key, now, own_paths)
        mark.after = page.after
        if page.after and len(self._lines) >= ROWS_IN_A_PART:
            self.put_down()

    def put_down(self) -> None:
        if self._lines:
            part = f"{WORK_FOLDER}/{secrets.token_hex(8)}.part"
            self._store.write(
                part, with_checksum(part, parquet_of(self._db, self._lines), self._key)
            )
            self.bookmark.parts.append(part)
            self._lines = []
        self._store.write(BOOKMARK_FILE, self._key.seal(_BOOKMARK.dump_json(self.bookmark)))

    def finish(self, now: datetime) -> bytes:
        """The segment's Parquet file."""
        self._finish_user(now)
        parts = [self._store.read(part) or b"" for part in self.bookmark.parts]
        return parquet_of(self._db, self._lines, parts)

    def _finish_user(self, now: datetime) -> None:
        mark = self.bookmark
        if mark.user:
            self._lines += map(to_json, rows_of(mark.user))
            mark.drifted += mark.user.drifted_sessions(mark.started_at, now)
            mark.finished.add(mark.user.rater)
            mark.user = None


def clear_work(store: Store) -> None:
    for name in store.names_in(WORK_FOLDER):
        if name == BOOKMARK_FILE or name.endswith(".part"):
            store.delete(name)
