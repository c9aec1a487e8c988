"""Put the synthetic history into the demo's table, and into a snapshot of that table."""

import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from response_feedback.background import in_background
from response_feedback.snapshot.manifest import SEGMENTS
from response_feedback.snapshot.store import Store
from response_feedback.snapshot.sweep import Sweep
from response_feedback.table.client import FOR_PAGES, shared_client
from response_feedback.table.pacing import ReadBudget
from response_feedback.table.projections import Projection
from response_feedback.table.table import Page, Table
from response_feedback.table.values import Item
from response_feedback_cli.demo.host_rows import Row, as_item, write_rows

if TYPE_CHECKING:
    from mypy_boto3_dynamodb.service_resource import Table as EmulatedTable


def load_history(
    table: "EmulatedTable",
    history: Iterable[Row],
    already_there: Iterable[Row],
    store: Store,
    own_paths: Collection[str],
) -> None:
    # moto sorts the whole table for every query, which is quicker if it is in order already.
    rows = sorted(history, key=_key)
    whole_table = _RowsAtHand(table.name, sorted([*already_there, *rows], key=_key), own_paths)
    sweep = Sweep(whole_table, store, ReadBudget(units_per_second=1), counters_on=True)
    sweeping = in_background(sweep.refresh_all)
    write_rows(table, rows)
    sweeping.result()


def _key(row: Row) -> tuple[str, str]:
    return row["PK"], row["SK"]


class _RowsAtHand(Table):
    """Gives the sweep the rows that are being written. moto takes minutes to scan them."""

    def __init__(self, name: str, rows: Iterable[Row], own_paths: Collection[str]) -> None:
        super().__init__(shared_client(FOR_PAGES), name, own_paths=own_paths)
        self._segments: list[list[Item]] = [[] for _ in range(SEGMENTS)]
        for row in rows:
            self._segments[zlib.crc32(row["PK"].encode()) % SEGMENTS].append(as_item(row))

    def scan_page(
        self,
        prefixes: Sequence[str],
        projection: Projection,
        segment_of: tuple[int, int],
        after: dict[str, Any] | None,
        most_rows: int,
    ) -> Page:
        items = self._segments[segment_of[0]]
        return Page(items, after=None, rows_read=len(items), read_units=0)
