"""Private copies of the segments' files, kept from one request to the next."""

import errno
import shutil
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import wait
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from response_feedback.background import in_background
from response_feedback.deadline import seconds_left
from response_feedback.snapshot.checksum import Checksum
from response_feedback.snapshot.manifest import Manifest

COPIES_AT_ONCE = 8

Fetch = Callable[[int], tuple[bytes, Checksum]]  # Gives a segment's verified file.


class _Copy(NamedTuple):
    path: Path
    checksum: Checksum
    swept_at: datetime


class Copies:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._folder: Path | None = None
        self._copies: dict[int, _Copy] = {}

    def link_into(self, folder: Path, manifest: Manifest, fetch: Fetch) -> list[Path]:
        """A hard link keeps its bytes, even if another request then replaces the copy."""
        if not self._lock.acquire(timeout=seconds_left(at_most=threading.TIMEOUT_MAX)):
            raise TimeoutError
        try:
            self._remove_outdated(manifest)
            self._fetch_missing(manifest, fetch)
            links = [folder / Path(name).name for name in manifest.files()]
            for segment, link in enumerate(links):
                link.hardlink_to(self._copies[segment].path)
            return links
        except OSError as error:
            if error.errno == errno.ENOSPC:  # The report that follows needs the disk too.
                self._copies.clear()
                shutil.rmtree(self._own_folder())
            raise
        finally:
            self._lock.release()

    def _remove_outdated(self, manifest: Manifest) -> None:
        for segment, copy in list(self._copies.items()):
            if segment in manifest.checksums:
                is_current = manifest.names(segment, copy.checksum)
            else:
                is_current = manifest.swept_at.get(segment) == copy.swept_at
            if not (is_current and copy.path.exists()):
                del self._copies[segment]
                copy.path.unlink(missing_ok=True)

    def _fetch_missing(self, manifest: Manifest, fetch: Fetch) -> None:
        folder = self._own_folder()
        missing = [segment for segment in range(manifest.segments) if segment not in self._copies]

        def copy_each(segments: list[int]) -> None:
            for segment in segments:
                if not seconds_left():
                    raise TimeoutError
                (data, checksum), path = fetch(segment), folder / str(segment)
                path.write_bytes(data)
                self._copies[segment] = _Copy(path, checksum, manifest.swept_at[segment])

        lanes = [
            in_background(copy_each, missing[first::COPIES_AT_ONCE])
            for first in range(min(COPIES_AT_ONCE, len(missing)))
        ]
        wait(lanes)  # So that none is still writing when the lock is released.
        for lane in lanes:
            lane.result()

    def _own_folder(self) -> Path:
        # Made again if the system has cleared out its temporary files.
        if self._folder is None or not self._folder.exists():
            self._folder = Path(mkdtemp(prefix="response-feedback-"))
            weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)  # Also at exit.
        return self._folder
