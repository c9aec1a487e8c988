"""Write a segment's file with DuckDB."""

from collections.abc import Sequence

from response_feedback.duck import Database
from response_feedback.snapshot.columns import FORMAT_VERSION, rows_in
from response_feedback.snapshot.scoring import scored

ROWS_IN_A_GROUP = 16_384


def parquet_of(
    db: Database,
    json_lines: Sequence[bytes],
    earlier_parts: Sequence[bytes] = (),
    *,
    scores: Sequence[bytes] = (),
) -> bytes:
    """One file of the rows in `json_lines`, after those of files that this function made."""
    files = {"lines": db.file("rows.jsonl", b"\n".join(json_lines))}
    query = rows_in("$lines")
    if scores:
        files["scores"] = db.file("scores.jsonl", b"\n".join(scores))
        query = f"WITH swept AS MATERIALIZED ({query}) {scored('FROM swept', rows_in('$scores'))}"
    for number, part in enumerate(earlier_parts):
        files[f"part{number}"] = db.file(f"{number}.parquet", part)
        query += f" UNION ALL BY NAME FROM read_parquet($part{number})"
    return parquet_of_query(db, query, **files)


def parquet_of_query(db: Database, query: str, **parameters: object) -> bytes:
    output = db.folder / "output.parquet"
    metadata = {"format_version": str(FORMAT_VERSION)}
    db.connection.execute(
        # In this order, a query skips the row groups that have no thumb or are out of its window.
        f"COPY (FROM ({query}) ORDER BY thumb IS NULL, answered_at) TO $output "
        f"(FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {ROWS_IN_A_GROUP}, "
        f"KV_METADATA {metadata})",
        {"output": str(output), **parameters},
    )
    return output.read_bytes()
