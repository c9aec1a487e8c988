"""The fleet as a route's function reads it."""

import gc

from response_feedback.analysis.fleet import Fleet
from response_feedback.settings import Settings
from response_feedback.snapshot.reader import SnapshotReader
from response_feedback.snapshot.store import store_at
from response_feedback.table.table import Table


def fleet_of(table: Table, settings: Settings) -> Fleet:
    # A large report keeps so many objects that the default would spend a fifth of its CPU on them.
    gc.set_threshold(200_000)
    snapshot = None
    if settings.snapshot_url:
        # Imported here, because DuckDB's layer comes only with a snapshot.
        from response_feedback.snapshot.duck import duckdb_engine

        snapshot = SnapshotReader(store_at(settings.snapshot_url), duckdb_engine)
    return Fleet(table, minimum_n=settings.feedback_arm_minimum_n, snapshot=snapshot)
