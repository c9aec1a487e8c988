"""The snapshot: every answer, swept from the table into Parquet. See docs/snapshot.md."""
