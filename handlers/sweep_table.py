"""On a schedule, refresh the oldest part of the snapshot."""

from datetime import timedelta

from aws_lambda_powertools.utilities.typing import LambdaContext

from response_feedback.errors import SnapshotUnavailable
from response_feedback.observability import Metric, count, logger
from response_feedback.scheduled import run_scheduled
from response_feedback.settings import Settings
from response_feedback.snapshot.store import store_at
from response_feedback.snapshot.sweep import Sweep
from response_feedback.start_up import collect_garbage_rarely
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.pacing import TableBudget
from response_feedback.table.table import Table

# Time to finish the page in hand, should it be throttled, and to save the segment.
RESERVE_SECONDS = 90

collect_garbage_rarely()
settings = Settings.from_environment()
table = Table.from_settings(settings, FOR_PAGES)
store = store_at(settings.snapshot_url) if settings.snapshot_url else None


def sweep_table(context: LambdaContext) -> dict[str, int]:
    if store is None:
        raise SnapshotUnavailable("No snapshot: set SNAPSHOT_URL.")
    budget = TableBudget(
        table,
        settings.sweep_read_units_per_second,
        lambda: context.get_remaining_time_in_millis() / 1000 - RESERVE_SECONDS,
    )
    sweep = Sweep(table, store, budget, counters_on=settings.cost_diagnostics_enabled)
    try:
        swept = sweep.refresh_due()
    finally:
        count(Metric.SNAPSHOT_AGE_HOURS, sweep.age() // timedelta(hours=1))
        count(Metric.SWEEP_READ_UNITS, round(budget.spent))
        if budget.why_lowered:
            logger.info(budget.why_lowered)
    return {"segments": swept.segments, "rows": swept.rows_read}


def lambda_handler(_event: object, context: LambdaContext) -> dict[str, int]:
    return run_scheduled(sweep_table, context)
