"""Take rows from the snapshot, with DuckDB or with Athena. The queries are the same for both."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.sql import literal
from response_feedback.snapshot.columns import COLUMNS, TABLE
from response_feedback.snapshot.reading import SnapshotFiles, WholeSnapshot
from response_feedback.snapshot.store import store_at

# Makes a view, of the given name, of a query on the snapshot's table.
Extract = Callable[[str, str], None]
# Runs a query elsewhere, and saves its result as CSV.
RunElsewhere = Callable[[str, Path], None]

_NO_ROWS = f"SELECT {', '.join(f'NULL::{kind} AS {name}' for name, kind in COLUMNS)} WHERE false"


class SnapshotSource(NamedTuple):
    files: SnapshotFiles
    athena: RunElsewhere | None = None

    @contextmanager
    def opened(self, snapshot: WholeSnapshot, engine: Engine) -> Iterator[Extract]:
        if self.athena:
            self.files.check_in_place(snapshot)
            engine.view(TABLE, _NO_ROWS)
            yield partial(_extract_elsewhere, self.athena, engine)
            return
        with self.files.copied(snapshot) as paths:
            listed = ", ".join(literal(str(path)) for path in paths)
            files = f"read_parquet([{listed}], union_by_name = true, hive_partitioning = false)"
            # So a column that was added since the files were swept reads as null.
            engine.view(TABLE, f"{_NO_ROWS} UNION ALL BY NAME FROM {files}")
            yield engine.view


def _extract_elsewhere(run: RunElsewhere, engine: Engine, name: str, query: str) -> None:
    result = engine.db.folder / f"{name}.csv"
    run(query, result)
    types = {column: kind for column, kind, *_ in engine.rows(f"DESCRIBE {query}")}
    engine.view(
        name,
        f"FROM read_csv({literal(str(result))}, columns = {types}, auto_detect = false, "
        "header = true, quote = '\"', escape = '\"', allow_quoted_nulls = false)",
    )


def source_at(location: str | None) -> SnapshotSource | None:
    """For a function, which keeps it, and so its copy of the files, from request to request."""
    return SnapshotSource(SnapshotFiles(store_at(location))) if location else None
