"""A table that reads from a list. moto takes minutes to scan or to query so many rows."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from response_feedback.snapshot.manifest import SEGMENTS
from response_feedback.table import values
from response_feedback.table.keys import BY_TIME, Index
from response_feedback.table.projections import Projection
from response_feedback.table.table import Page, Table
from response_feedback.table.values import Item


class RowsAtHand(Table):
    """It answers the sweep's Scan and the time index's queries, each in one page."""

    def add(self, items: Iterable[Item]) -> None:
        for item in items:
            self._segments[zlib.crc32(item["PK"]["S"].encode()) % SEGMENTS].append(item)
            if partition := values.text(item, BY_TIME.partition):
                self._by_time[partition].append(item)

    def scan_page(
        self,
        prefixes: Sequence[str],
        projection: Projection,
        segment_of: tuple[int, int],
        after: dict[str, Any] | None,
        most_rows: int,
    ) -> Page:
        items = sorted(self._segments[segment_of[0]], key=key_of)
        return Page(items, after=None, rows_read=len(items), read_units=0)

    def query_backwards(
        self,
        index: Index,
        partition: str,
        bounds: tuple[str, str],
        projection: Projection,
        first_page: int | None = None,
    ) -> Iterator[Item]:
        low, high = bounds
        found = (item for item in self._by_time[partition] if low <= _time_key(item) <= high)
        return iter(sorted(found, key=_time_key, reverse=True))

    @cached_property
    def _segments(self) -> dict[int, list[Item]]:
        return defaultdict(list)

    @cached_property
    def _by_time(self) -> dict[str, list[Item]]:
        return defaultdict(list)


def key_of(item: Item) -> tuple[str, str]:
    return item["PK"]["S"], item["SK"]["S"]


def _time_key(item: Item) -> str:
    return str(item[BY_TIME.sort]["S"])
