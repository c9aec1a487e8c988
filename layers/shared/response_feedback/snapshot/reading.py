"""Find a whole snapshot, and give its files to a reader."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from response_feedback.deadline import seconds_left
from response_feedback.errors import SnapshotDamaged, SnapshotPartial, SnapshotUnavailable
from response_feedback.snapshot.checksum import Checksum
from response_feedback.snapshot.columns import TABLE
from response_feedback.snapshot.copies import Copies
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import Manifest, segment_file
from response_feedback.snapshot.manifest_file import read_manifest
from response_feedback.snapshot.publishing import verified
from response_feedback.snapshot.recent import RECENT_FILE, Progress, opened, progress_of
from response_feedback.snapshot.store import Store
from response_feedback.table.table import Table

TOO_LARGE = "Use `response-feedback report`, which has no time limit and can use Athena."


class WholeSnapshot(NamedTuple):
    key: Key
    as_of: datetime
    manifest: Manifest
    progress: Progress
    recent: bytes | None  # The recent file's rows, as Parquet.


class SnapshotFiles:
    """Keep one for as long as the process lives, and it fetches only the files that change."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._copies = Copies()

    def find(self, table: Table) -> WholeSnapshot:
        # This is read first, so that whatever has left it is in the segments that are read next.
        sealed = self._store.read(RECENT_FILE)
        key, manifest = read_manifest(self._store, table.name, table.now())
        if manifest.lacks(table.own_paths):
            raise SnapshotPartial(
                "The snapshot was swept without one of FEEDBACK_DIMENSIONS. The next sweep adds it."
            )
        present = self._store.sizes_in(TABLE)
        for segment, name in enumerate(manifest.files()):
            if name not in present:
                manifest.forget(segment)
        as_of = manifest.as_of()
        if as_of is None:
            swept = f"{len(manifest.swept_at)} of its {manifest.segments} segments"
            raise SnapshotPartial(f"The snapshot has only {swept}.")
        recent = opened(sealed, key, manifest)
        rows = recent.parquet if recent else None
        return WholeSnapshot(key, as_of, manifest, progress_of(recent, manifest), rows)

    @contextmanager
    def copied(self, snapshot: WholeSnapshot) -> Iterator[list[Path]]:
        """Verified private copies, which stay still while the block runs."""
        with ExitStack() as stack:
            with _as_our_error():
                folder = stack.enter_context(TemporaryDirectory(prefix="response-feedback-"))
                fetch = partial(self._fetch, snapshot)
                paths = self._copies.link_into(Path(folder), snapshot.manifest, fetch)
            yield paths

    def check_in_place(self, snapshot: WholeSnapshot) -> None:
        """For Athena, which reads every file in the folder itself."""
        sizes, manifest = self._store.sizes_in(TABLE), snapshot.manifest
        if sizes.keys() - manifest.files():
            raise SnapshotDamaged(f"The snapshot's {TABLE}/ holds a file that is not a segment.")
        for segment, name in enumerate(manifest.files()):
            if not manifest.allows_size(segment, sizes.get(name)):
                manifest = self._read_again(snapshot, segment)
                if not manifest.allows_size(segment, sizes.get(name)):
                    raise _not_as_written(segment)

    def _fetch(self, snapshot: WholeSnapshot, segment: int) -> tuple[bytes, Checksum]:
        data = self._store.read(segment_file(segment)) or b""
        if checksum := verified(snapshot.key, snapshot.manifest, segment, data):
            return data, checksum
        if checksum := verified(snapshot.key, self._read_again(snapshot, segment), segment, data):
            return data, checksum
        raise _not_as_written(segment)

    def _read_again(self, snapshot: WholeSnapshot, segment: int) -> Manifest:
        """A sweep may have replaced the file since `find`. The new one must hold no less."""
        before = snapshot.manifest
        key, manifest = read_manifest(self._store, before.table, datetime.now(UTC))
        swept_at = manifest.swept_at.get(segment)
        is_as_recent = swept_at is not None and swept_at >= snapshot.as_of
        if key.id != snapshot.key.id or manifest.lacks(before.own_paths) or not is_as_recent:
            raise _not_as_written(segment)
        return manifest


def _not_as_written(segment: int) -> SnapshotDamaged:
    return SnapshotDamaged(f"The snapshot's {segment_file(segment)} is not as the sweep wrote it.")


@contextmanager
def _as_our_error() -> Iterator[None]:
    try:
        yield
    except SnapshotDamaged:
        raise
    except (SnapshotUnavailable, OSError) as error:
        if isinstance(error, TimeoutError) or not seconds_left():
            raise SnapshotUnavailable(f"The snapshot took too long to read. {TOO_LARGE}") from None
        if isinstance(error, SnapshotUnavailable):
            raise
        cause = error.strerror or type(error).__name__
        raise SnapshotUnavailable(f"Copying the snapshot failed ({cause}). {TOO_LARGE}") from None
