"""Checks for snapshots that were swept before manifests were signed. Nothing writes these now.

Release c978e38 left its manifest unsigned, and put each file's checksum inside the file. Such a
snapshot must open after an upgrade, and while the sweep replaces its files one by one.
"""

import zlib
from datetime import datetime, timedelta

from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import Manifest

SEGMENTS = 96
CLOCKS_DIFFER_BY = timedelta(minutes=2)
_CHECKSUM_MARK = b"keyed-crc32:"
_CHECKSUM_LENGTH = 64


def key_id(key: Key) -> str:
    return key.digest("id").hex()[:16]


def is_plausible(manifest: Manifest, key: Key, now: datetime) -> bool:
    """Whether that release could have written this manifest."""
    return (
        manifest.key_id == key_id(key)
        and not (manifest.checksums or manifest.pending)
        and manifest.segments == SEGMENTS
        and manifest.swept_at.keys() <= set(range(SEGMENTS))
        and all(moment <= now + CLOCKS_DIFFER_BY for moment in manifest.swept_at.values())
    )


def holds_its_checksum(name: str, parquet: bytes, key: Key) -> bool:
    """The checksum covers the file's name, and the bytes before and after itself."""
    start = parquet.rfind(_CHECKSUM_MARK) + len(_CHECKSUM_MARK)
    end, whole = start + _CHECKSUM_LENGTH, memoryview(parquet)
    sums = [zlib.crc32(whole[:start]), zlib.crc32(whole[end:])]
    return parquet[start:end] == key.digest("checksum", f"{name} {sums}".encode()).hex().encode()
