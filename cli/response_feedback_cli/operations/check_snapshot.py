"""Is there a snapshot of this table, and is it whole and fresh? Reads only its manifest and key."""

from datetime import timedelta

from response_feedback.errors import SnapshotMissing, SnapshotUnavailable
from response_feedback.snapshot.manifest import STALE_AFTER
from response_feedback.snapshot.manifest_file import read_manifest
from response_feedback.snapshot.store import Store
from response_feedback.table.table import Table
from response_feedback_cli.operations.findings import Finding, note, ok, problem

_SEE_THE_SWEEP = (
    "Read the log of the function sweep_table. If its runs succeed, raise sweepReadUnits, "
    "or the table's read capacity."
)


def check_snapshot(store: Store | None, table: Table) -> Finding:
    if store is None:
        todo = (
            "Give --snapshot, or set SNAPSHOT_URL, to the stack's output SnapshotUrl. "
            "Without it, commands see only the recorder's answers and the rated ones."
        )
        return note("snapshot", "not checked", todo)
    now = table.now()
    try:
        _, manifest = read_manifest(store, table.name, now)
    except SnapshotMissing as error:
        return note("snapshot", error.detail, "Wait for the first sweep, or run `snapshot`.")
    except SnapshotUnavailable as error:
        return problem("snapshot", error.detail, "Give the stack's output SnapshotUrl.")
    as_of = manifest.as_of()
    age = now - (as_of or manifest.created_at)
    hours = age // timedelta(hours=1)
    found = f"is whole, and its oldest part is {hours} h old"
    if as_of is None:
        found = f"has {len(manifest.swept_at)} of its {manifest.segments} parts after {hours} h"
    if age >= STALE_AFTER:
        return problem("snapshot", found, _SEE_THE_SWEEP)
    return ok("snapshot", found) if as_of else note("snapshot", found, "Wait for the sweep.")
