"""A snapshot that takes rows straight from the synthetic app. moto takes minutes to scan them."""

from collections.abc import Iterable
from datetime import datetime

from response_feedback.duck import database
from response_feedback.snapshot.bookmark import Bookmark
from response_feedback.snapshot.columns import FORMAT_VERSION
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import Manifest, segment_file
from response_feedback.snapshot.manifest_file import read_manifest, save_manifest
from response_feedback.snapshot.parquet import parquet_of
from response_feedback.snapshot.publishing import publish_segment
from response_feedback.snapshot.segment import Segment
from response_feedback.snapshot.store import Store
from response_feedback.table.table import Page, Table
from response_feedback.table.values import Item

ONLY_SEGMENT = 0


def start_snapshot(store: Store, table: Table) -> None:
    key = Key.new_in(store)
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        table=table.name or "",
        key_id=key.id,
        created_at=table.now(),
        segments=1,
        swept_at={},
        own_paths=table.own_paths,
    )
    save_manifest(store, key, manifest)


def add_to_snapshot(
    store: Store, table: Table, items: Iterable[Item], swept_at: datetime | None = None
) -> None:
    """They must be whole conversations that it lacks. With no `swept_at`, its age stays."""
    now = table.now()
    key, manifest = read_manifest(store, table.name, now)
    page = sorted(items, key=lambda item: str(item["PK"]["S"]))
    with database() as db:
        segment = Segment(store, key, db, Bookmark(ONLY_SEGMENT, now, manifest.own_paths))
        segment.add_page(Page(page, after=None, rows_read=len(page), read_units=0), now)
        parts = filter(None, [store.read(segment_file(ONLY_SEGMENT)), segment.finish(now)])
        parquet = parquet_of(db, [], list(parts))
    swept_at = swept_at or manifest.swept_at[ONLY_SEGMENT]
    publish_segment(store, key, manifest, ONLY_SEGMENT, parquet, swept_at)
