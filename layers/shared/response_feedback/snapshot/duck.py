"""Run the tally queries in this process, on a private copy of the snapshot's files."""

import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from contextlib import contextmanager
from typing import Any

import duckdb

from response_feedback.background import in_background
from response_feedback.deadline import seconds_left
from response_feedback.duck import Database, database
from response_feedback.errors import SnapshotDamaged, SnapshotUnavailable
from response_feedback.snapshot.columns import COLUMNS, TABLE
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.parquet import is_sound
from response_feedback.snapshot.sql import Engine, literal
from response_feedback.snapshot.store import Store

COPIES_AT_ONCE = 8
ROWS_AT_A_TIME = 10_000
TOO_LARGE = "Use `response-feedback report`, which has no time limit and can use Athena."


@contextmanager
def duckdb_engine(store: Store, key: Key, names: Sequence[str]) -> Iterator[Engine]:
    """The copy keeps the files still while a sweep replaces them."""
    with database() as db:
        alarm = threading.Timer(
            seconds_left(at_most=threading.TIMEOUT_MAX), db.connection.interrupt
        )
        alarm.daemon = True
        alarm.start()
        try:
            files = _copy_segments(store, key, names, db)
            # With a schema, a column that was added since a file was swept reads as null.
            schema = ", ".join(
                f"{name!r}: {{name: {name!r}, type: {kind!r}, default_value: NULL}}"
                for name, kind in COLUMNS
            )
            db.connection.execute(
                f"SET parquet_metadata_cache = true; CREATE VIEW {TABLE} AS "
                f"FROM read_parquet([{', '.join(files)}], schema = MAP {{{schema}}})"
            )
            yield _DuckDb(db.connection)
        except (duckdb.InterruptException, TimeoutError):
            raise SnapshotUnavailable(f"The snapshot took too long to read. {TOO_LARGE}") from None
        except (duckdb.Error, OSError) as error:
            cause = type(error).__name__  # Its text can quote a row.
            raise SnapshotUnavailable(
                f"Reading the snapshot failed ({cause}). {TOO_LARGE}"
            ) from None
        finally:
            alarm.cancel()


class _DuckDb:
    longest_query = sys.maxsize

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def rows(self, query: str) -> Iterator[tuple[Any, ...]]:
        _stop_if_late()
        self._connection.execute(query)
        while batch := self._connection.fetchmany(ROWS_AT_A_TIME):
            yield from batch
            _stop_if_late()


def _copy_segments(store: Store, key: Key, names: Sequence[str], db: Database) -> list[str]:
    def copy(segment: int) -> str:
        _stop_if_late()
        name = names[segment]
        data = store.read(name)
        if data is None or not is_sound(name, data, key):
            raise SnapshotDamaged(f"The snapshot's {name} is not as the sweep wrote it.")
        return literal(db.file(f"{segment}.parquet", data))

    def lane(first: int) -> list[str]:
        return [copy(segment) for segment in range(first, len(names), COPIES_AT_ONCE)]

    lanes = [in_background(lane, first) for first in range(COPIES_AT_ONCE)]
    wait(lanes)  # So that none is still writing when the folder goes.
    return [path for done in lanes for path in done.result()]


def _stop_if_late() -> None:
    if not seconds_left():
        raise TimeoutError
