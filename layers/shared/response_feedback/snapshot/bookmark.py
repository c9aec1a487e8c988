"""How far the sweep of a segment has come. The Scan's position names a user, so it is encrypted."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from cryptography.fernet import InvalidToken
from pydantic import TypeAdapter, ValidationError

from response_feedback.snapshot.checksum import Checksum
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import WORK_FOLDER, Manifest
from response_feedback.snapshot.records import UserRecords
from response_feedback.snapshot.store import Store

BOOKMARK_FILE = f"{WORK_FOLDER}/bookmark"


@dataclass
class Bookmark:
    segment: int
    started_at: datetime
    own_paths: tuple[str, ...]
    after: dict[str, Any] | None = None  # The Scan's position.
    parts: dict[str, Checksum] = field(default_factory=dict)  # Files of the finished users.
    user: UserRecords | None = None  # The one who may have more rows.
    finished: set[str] = field(default_factory=set)
    drifted: list[str] = field(default_factory=list)

    def suits(self, manifest: Manifest) -> bool:
        """Not if the segment has been swept since, or its rows need other attributes now."""
        swept_at = manifest.swept_at.get(self.segment, self.started_at)
        return swept_at <= self.started_at and set(self.own_paths) == set(manifest.own_paths)


_BOOKMARK = TypeAdapter(Bookmark)


def save_bookmark(store: Store, key: Key, bookmark: Bookmark) -> None:
    store.write(BOOKMARK_FILE, key.cipher("bookmark").encrypt(_BOOKMARK.dump_json(bookmark)))


def read_bookmark(store: Store, key: Key) -> Bookmark | None:
    """None also if it is unreadable, as one from another key or an earlier release is."""
    try:
        return _BOOKMARK.validate_json(
            key.cipher("bookmark").decrypt(store.read(BOOKMARK_FILE) or b"")
        )
    except (InvalidToken, ValidationError):
        return None
