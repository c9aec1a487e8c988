"""Run the tally queries in this process, on a private copy of the snapshot's files."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from response_feedback.deadline import seconds_left
from response_feedback.duck import database
from response_feedback.errors import SnapshotUnavailable
from response_feedback.snapshot.columns import COLUMNS, TABLE
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.reading import SnapshotFiles, WholeSnapshot
from response_feedback.snapshot.sql import Engine, literal

ROWS_AT_A_TIME = 10_000
TOO_LARGE = "Use `response-feedback report`, which has no time limit and can use Athena."


@contextmanager
def duckdb_engine(store: SnapshotFiles, _key: Key, whole: WholeSnapshot) -> Iterator[Engine]:
    """The copy keeps the files still while a sweep replaces them."""
    with store.copied(whole) as paths, database() as db:
        alarm = threading.Timer(
            seconds_left(at_most=threading.TIMEOUT_MAX), db.connection.interrupt
        )
        alarm.daemon = True
        alarm.start()
        try:
            files = [literal(str(path)) for path in paths]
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


def _stop_if_late() -> None:
    if not seconds_left():
        raise TimeoutError
