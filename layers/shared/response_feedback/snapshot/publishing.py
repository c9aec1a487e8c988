"""Make a finished Parquet file one of the snapshot's segments."""

from datetime import datetime

from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import Manifest, segment_file
from response_feedback.snapshot.parquet import with_checksum
from response_feedback.snapshot.store import Store


def publish_segment(
    store: Store, key: Key, manifest: Manifest, segment: int, parquet: bytes, swept_at: datetime
) -> None:
    name = segment_file(segment)
    store.write(name, with_checksum(name, parquet, key))
    manifest.swept_at[segment] = swept_at
    manifest.save(store)
