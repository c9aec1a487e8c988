"""Find a whole snapshot, and give its files to a reader."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from response_feedback.deadline import seconds_left
from response_feedback.errors import (
    SnapshotDamaged,
    SnapshotMissing,
    SnapshotPartial,
    SnapshotUnavailable,
)
from response_feedback.snapshot.columns import TABLE
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import Manifest
from response_feedback.snapshot.parquet import is_sound
from response_feedback.snapshot.store import Store
from response_feedback.table.table import Table

TOO_LARGE = "Use `response-feedback report`, which has no time limit and can use Athena."


class WholeSnapshot(NamedTuple):
    key: Key
    as_of: datetime
    manifest: Manifest


class SnapshotFiles:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, table: Table) -> WholeSnapshot:
        manifest = Manifest.kept_in(self._store)
        if manifest is None:
            raise SnapshotMissing
        if manifest.table != table.name:
            raise SnapshotUnavailable("The snapshot is of another table.")
        if manifest.lacks(table.own_paths):
            raise SnapshotPartial(
                "The snapshot was swept without one of FEEDBACK_DIMENSIONS. The next sweep adds it."
            )
        manifest.forget_lost_segments(self._store)
        as_of = manifest.as_of()
        if as_of is None:
            swept = f"{len(manifest.swept_at)} of its {manifest.segments} segments"
            raise SnapshotPartial(f"The snapshot has only {swept}.")
        key = Key.kept_in(self._store)
        if key is None or key.id != manifest.key_id:
            raise SnapshotDamaged("The snapshot's key is missing or has changed.")
        return WholeSnapshot(key, as_of, manifest)

    @contextmanager
    def copied(self, snapshot: WholeSnapshot) -> Iterator[list[Path]]:
        with TemporaryDirectory(prefix="response-feedback-") as folder:
            paths = []
            for name in snapshot.manifest.files():
                if not seconds_left():
                    raise SnapshotUnavailable(f"The snapshot took too long to read. {TOO_LARGE}")
                data = self._store.read(name)
                if data is None or not is_sound(name, data, snapshot.key):
                    raise SnapshotDamaged(f"The snapshot's {name} is not as the sweep wrote it.")
                paths.append(Path(folder, Path(name).name))
                paths[-1].write_bytes(data)
            yield paths

    def check_in_place(self, snapshot: WholeSnapshot) -> None:
        if self._store.names_in(TABLE) != set(snapshot.manifest.files()):
            raise SnapshotDamaged(f"The snapshot's {TABLE}/ has a file that no sweep wrote.")
