"""Make a finished Parquet file one of the snapshot's segments, and recognise it later."""

from datetime import datetime

from response_feedback.snapshot import unsigned
from response_feedback.snapshot.checksum import Checksum
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import Manifest, segment_file
from response_feedback.snapshot.manifest_file import save_manifest
from response_feedback.snapshot.store import Store


def publish_segment(
    store: Store, key: Key, manifest: Manifest, segment: int, parquet: bytes, swept_at: datetime
) -> None:
    """After each of the three writes, the stored manifest names the stored file."""
    checksum = Checksum.of(parquet)
    manifest.pending.setdefault(segment, []).append(checksum)
    save_manifest(store, key, manifest)
    store.write(segment_file(segment), parquet)
    del manifest.pending[segment]
    manifest.checksums[segment] = checksum
    manifest.swept_at[segment] = swept_at
    save_manifest(store, key, manifest)


def verified(key: Key, manifest: Manifest, segment: int, parquet: bytes) -> Checksum | None:
    """Gives the file's checksum if it is the one that was published as that segment."""
    checksum = Checksum.of(parquet)
    is_published = manifest.names(segment, checksum) or (
        segment not in manifest.checksums
        and unsigned.holds_its_checksum(segment_file(segment), parquet, key)
    )
    return checksum if is_published else None
