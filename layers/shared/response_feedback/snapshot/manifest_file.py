"""Save the manifest with a signature, and read it back only if it is as a sweep left it."""

import json
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from response_feedback.errors import SnapshotDamaged, SnapshotMissing, SnapshotUnavailable
from response_feedback.snapshot import unsigned
from response_feedback.snapshot.columns import FORMAT_VERSION
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import MANIFEST_FILE, Manifest
from response_feedback.snapshot.store import Store


class _AnyFormat(BaseModel):
    format_version: int = Field(alias="formatVersion")


def save_manifest(store: Store, key: Key, manifest: Manifest) -> None:
    fields = manifest.model_dump(mode="json", by_alias=True)
    store.write(MANIFEST_FILE, json.dumps(fields | {"signature": _signature(fields, key)}).encode())


def read_manifest(store: Store, table_name: str | None, now: datetime) -> tuple[Key, Manifest]:
    """A sweep replaces what is damaged, so another format or table is ruled out first."""
    data = store.read(MANIFEST_FILE)
    if data is None:
        raise SnapshotMissing
    fields, manifest = _parsed(data)
    if manifest.table != table_name:
        raise SnapshotUnavailable(
            "The snapshot is of another table. Delete it, or choose another location."
        )
    key = Key.kept_in(store)
    if key is None or manifest.key_id not in (key.id, unsigned.key_id(key)):
        raise SnapshotDamaged("The snapshot's key is missing or has changed.")
    if "signature" in fields:
        signature = fields.pop("signature")
        is_sound = signature == _signature(fields, key)
    else:
        is_sound = unsigned.is_plausible(manifest, key, now)
    if not is_sound:
        raise SnapshotDamaged(f"The snapshot's {MANIFEST_FILE} is not as the sweep wrote it.")
    return key, manifest


def _parsed(data: bytes) -> tuple[dict[str, Any], Manifest]:
    try:
        version = _AnyFormat.model_validate_json(data).format_version
        if version != FORMAT_VERSION:
            raise SnapshotUnavailable(
                f"The snapshot has format version {version}, and this release reads "
                f"{FORMAT_VERSION}. Upgrade, or delete the snapshot."
            )
        fields = json.loads(data)
        return fields, Manifest.model_validate(fields)
    except ValueError:
        raise SnapshotDamaged(f"The snapshot's {MANIFEST_FILE} cannot be read.") from None


def _signature(fields: dict[str, Any], key: Key) -> str:
    """Of the fields as stored, so that it still holds when a later release adds one."""
    return key.digest("manifest", json.dumps(fields, sort_keys=True).encode()).hex()
