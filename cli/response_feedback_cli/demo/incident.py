"""Run the real watch over the synthetic app's past."""

from datetime import datetime

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.fleet import Fleet
from response_feedback.analysis.load.budget import UNLIMITED
from response_feedback.analysis.load.sources import source_at
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.service import Incidents
from response_feedback.incidents.store import Store
from response_feedback.incidents.watch import Watch
from response_feedback.messages.topic import Send
from response_feedback.settings import Settings
from response_feedback.table.client import FOR_PAGES, shared_client
from response_feedback.table.table import Table
from response_feedback_cli.demo.history import on_the_hour
from response_feedback_cli.demo.story import TOOL_BROKE


def watch_until(today: datetime, settings: Settings, send: Send) -> None:
    """A check on each day of the broken tool's incident, to save the demo's time, and one today."""
    name, own = settings.table_name, settings.feedback_dimensions
    table = Table(shared_client(FOR_PAGES), name, lambda: at, own.values())
    store = Store(table.beside(settings.feedback_state_table))
    for at in (*(on_the_hour(today) + (day - TOOL_BROKE) * DAY for day in (1, 2)), today):
        fleet = Fleet(
            table,
            minimum_n=settings.feedback_arm_minimum_n,
            budget=UNLIMITED,
            snapshot=source_at(settings.snapshot_url) if at == today else None,
        )
        watch = Watch(fleet, Incidents(store, settings, send, table.now))
        if problem := watch.record(WatchQuestion.deployed_with(settings)()).problem:
            raise problem
