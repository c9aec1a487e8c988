"""A private DuckDB database, set up to run within a function's memory and disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb

MEMORY_LIMIT = "600MB"


class Database(NamedTuple):
    connection: duckdb.DuckDBPyConnection
    folder: Path  # For its files. It goes when the database does.

    def file(self, name: str, data: bytes) -> str:
        """Save a file, and give its path, to be passed as a query's parameter."""
        (self.folder / name).write_bytes(data)
        return str(self.folder / name)


@contextmanager
def database() -> Iterator[Database]:
    with TemporaryDirectory(prefix="response-feedback-") as folder:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,  # They would be downloaded.
            "autoload_known_extensions": False,
            "enable_external_file_cache": False,  # A name is reused, and the system caches too.
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": str(Path(folder, "spill")),
            "threads": 1,  # Which is what a function has.
        }
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET enable_progress_bar = false")  # It would go into the output.
            try:
                yield Database(connection, Path(folder))
            except RuntimeError as error:
                if str(error) == "Query interrupted":  # What DuckDB makes of Ctrl+C.
                    raise KeyboardInterrupt from None
                raise
