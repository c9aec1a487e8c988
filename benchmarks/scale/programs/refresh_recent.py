"""Do the part of the sweep's scheduled run that refreshes the file of recent rows."""

from collections.abc import Sequence

from response_feedback.settings import Settings
from response_feedback.snapshot.store import store_at
from response_feedback.snapshot.sweep import Sweep
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.pacing import ReadBudget
from response_feedback.table.table import Table


def main(arguments: Sequence[str]) -> int:
    (snapshot,) = arguments
    settings = Settings.from_environment()
    table = Table.from_settings(settings, FOR_PAGES)
    budget = ReadBudget(settings.sweep_read_units_per_second)
    Sweep(table, store_at(snapshot), budget, counters_on=False).refresh_recent()
    print("null")
    return 0
