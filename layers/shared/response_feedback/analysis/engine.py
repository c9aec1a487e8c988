"""Run the analysis's queries in DuckDB, within the request's time."""

import math
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from response_feedback.deadline import seconds_left
from response_feedback.duck import Database, database
from response_feedback.errors import Unavailable

# Keys of up to so many bits are grouped by array position, which is far quicker than by hash.
QUICK_KEY_BITS = 18


class TookTooLong(Unavailable):
    detail = "There was no time to count so many thumbs. Ask for fewer days, or use the command."


class Engine:
    def __init__(self, db: Database) -> None:
        self.db = db
        db.connection.execute(f"SET perfect_ht_threshold = {QUICK_KEY_BITS}")

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        """Times come back in UTC, without a zone."""
        if not (seconds := seconds_left()):
            raise TookTooLong
        alarm = threading.Timer(seconds, self.db.connection.interrupt)
        alarm.daemon = True
        if math.isfinite(seconds):  # A command has no deadline, and a thread takes time to start.
            alarm.start()
        try:
            return self.db.connection.execute(query).fetchall()
        except duckdb.InterruptException:
            raise TookTooLong from None
        finally:
            alarm.cancel()

    def table(self, name: str, query: str) -> None:
        self.rows(f"CREATE OR REPLACE TABLE {name} AS {query}")

    def view(self, name: str, query: str) -> None:
        self.rows(f"CREATE OR REPLACE VIEW {name} AS {query}")

    @contextmanager
    def private(self) -> Iterator["Engine"]:
        """An engine whose tables are its own. It also sees those of the first engine."""
        schema = f"private_{secrets.token_hex(8)}"
        with self.db.connection.cursor() as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute(f"CREATE SCHEMA {schema}; SET search_path = '{schema},main'")
            try:
                yield Engine(self.db._replace(connection=connection))
            finally:
                connection.execute(f"DROP SCHEMA {schema} CASCADE")


@contextmanager
def new_engine() -> Iterator[Engine]:
    with database() as db:
        db.connection.execute("SET parquet_metadata_cache = true")
        yield Engine(db)
