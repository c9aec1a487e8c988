"""Write a segment's file with DuckDB, and check one before it is read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb

from response_feedback.snapshot.columns import COLUMNS, FORMAT_VERSION
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.sql import literal

MEMORY_LIMIT = "600MB"
ROWS_IN_A_GROUP = 16_384
# Parquet has no checksum for a whole file. Ours replaces these zeros in its metadata.
_CHECKSUM_MARK = b"keyed-crc32:"
_BLANK = b"0" * 64


class Database(NamedTuple):
    connection: duckdb.DuckDBPyConnection
    folder: Path  # For its files. It goes when the database does.

    def file(self, name: str, data: bytes) -> str:
        """Save a file, and give its path as SQL."""
        (self.folder / name).write_bytes(data)
        return literal(str(self.folder / name))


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
            yield Database(connection, Path(folder))


def parquet_of(
    db: Database, json_lines: Sequence[bytes], earlier_parts: Sequence[bytes] = ()
) -> bytes:
    """One file of the rows in `json_lines`, after those of files that this function made."""
    as_sent = {name: "bigint" if kind == "timestamp" else kind for name, kind in COLUMNS}
    columns = ", ".join(
        f"make_timestamp({name}) AS {name}" if kind == "timestamp" else name
        for name, kind in COLUMNS
    )
    lines = db.file("rows.jsonl", b"\n".join(json_lines))
    # ignore_errors makes a number that does not fit unknown, rather than lose the segment.
    selects = [
        f"SELECT {columns} FROM read_json({lines}, format = 'newline_delimited', "
        f"columns = {as_sent}, ignore_errors = true)",
        *(
            f"SELECT * FROM read_parquet({db.file(f'{number}.parquet', part)})"
            for number, part in enumerate(earlier_parts)
        ),
    ]
    return parquet_of_query(db, " UNION ALL BY NAME ".join(selects))


def parquet_of_query(db: Database, query: str) -> bytes:
    output, checksum = db.folder / "output.parquet", (_CHECKSUM_MARK + _BLANK).decode()
    metadata = {"format_version": str(FORMAT_VERSION), "checksum": checksum}
    db.connection.execute(
        # In this order, a query skips the row groups that have no thumb or are out of its window.
        f"COPY (FROM ({query}) ORDER BY thumb IS NULL, answered_at) TO {literal(str(output))} "
        f"(FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {ROWS_IN_A_GROUP}, "
        f"KV_METADATA {metadata})"
    )
    return output.read_bytes()


def with_checksum(name: str, parquet: bytes, key: Key) -> bytes:
    before, _, after = _around_checksum(parquet)
    return b"".join((before, key.checksum(name, before, after), after))


def is_sound(name: str, parquet: bytes, key: Key) -> bool:
    before, checksum, after = _around_checksum(parquet)
    return checksum == key.checksum(name, before, after)


def _around_checksum(parquet: bytes) -> tuple[memoryview, memoryview, memoryview]:
    start, whole = parquet.rfind(_CHECKSUM_MARK) + len(_CHECKSUM_MARK), memoryview(parquet)
    end = start + len(_BLANK)
    return whole[:start], whole[start:end], whole[end:]
