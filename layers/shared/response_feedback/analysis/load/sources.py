"""Query the snapshot's segments, with DuckDB or with Athena. The queries are the same for both."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.sql import among, literal
from response_feedback.snapshot.columns import NO_ROWS, TABLE
from response_feedback.snapshot.reading import SnapshotFiles, WholeSnapshot
from response_feedback.snapshot.store import store_at

# Runs a query elsewhere, and saves its result as CSV.
RunElsewhere = Callable[[str, Path], None]


def one_user_in(so_many: int) -> str:
    return f"rater % {so_many} = 0"


class Segments(NamedTuple):
    # Takes a query on the snapshot's table, and gives one for its result that the engine can run.
    result_of: Callable[[str], str]
    # Gives the condition for the rows of one user in so many.
    sample: Callable[[int], str]


class SnapshotSource(NamedTuple):
    files: SnapshotFiles
    athena: RunElsewhere | None = None

    @contextmanager
    def opened(self, snapshot: WholeSnapshot, engine: Engine) -> Iterator[Segments]:
        if self.athena:
            self.files.check_in_place(snapshot)
            engine.view(TABLE, NO_ROWS)
            yield Segments(partial(_downloaded, self.athena, engine), one_user_in)
            return
        with self.files.copied(snapshot) as copies:
            paths = list(map(str, copies))
            engine.view(TABLE, rows_of_files(paths))
            # A file holds whole users, so a sample need not open the others.
            yield Segments(lambda query: query, lambda step: among("filename", paths[::step]))


def rows_of_files(paths: list[str]) -> str:
    """A column that was added since the files were written reads as null."""
    options = "union_by_name = true, hive_partitioning = false, filename = true"
    files = f"read_parquet([{', '.join(map(literal, paths))}], {options})"
    return f"{NO_ROWS} UNION ALL BY NAME FROM {files}"


def _downloaded(run: RunElsewhere, engine: Engine, query: str) -> str:
    result = engine.db.folder / f"{secrets.token_hex(8)}.csv"
    run(query, result)
    types = {column: kind for column, kind, *_ in engine.rows(f"DESCRIBE {query}")}
    return (
        f"FROM read_csv({literal(str(result))}, columns = {types}, auto_detect = false, "
        "header = true, quote = '\"', escape = '\"', allow_quoted_nulls = false)"
    )


def source_at(location: str | None) -> SnapshotSource | None:
    """For a function, which keeps it, and so its copy of the files, from request to request."""
    return SnapshotSource(SnapshotFiles(store_at(location))) if location else None
