"""A synthetic incident of five weeks ago, run through the real watch: a tool breaks, and is mended.

It is that old so that it leaves the last four weeks' report as it was planted.
"""

import random
from collections.abc import Collection, Iterator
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
from response_feedback_cli.demo.fleet_data import stamp_all
from response_feedback_cli.demo.host_rows import Row, session_row, thumb_row
from response_feedback_cli.demo.turn_rows import ToolUse, turn_rows

BROKE_DAYS_AGO = 35
# By the days since it broke: how many thumbs there were, and how often the tool failed.
DAYS = {**dict.fromkeys(range(-6, 0), (25, 0.02)), 0: (70, 0.6), 1: (70, 0.02)}
DOWN_RATE, DOWN_RATE_WITH_AN_ERROR = 0.15, 0.8


def incident_rows(now: datetime, own_paths: Collection[str]) -> Iterator[Row]:
    rng = random.Random("a tool breaks")
    for day, (thumbs, failing) in DAYS.items():
        for number in range(thumbs):
            at = now + (day - BROKE_DAYS_AGO + (number + 0.5) / thumbs) * DAY
            user_id = session_id = f"searching-{rng.getrandbits(32):08x}"
            tool = ToolUse("web_search", failed=rng.random() < failing)
            costs = turn_rows(
                user_id,
                session_id,
                at,
                first_index=1,
                cost_usd=0.02,
                turn_class="none",
                tools=[tool],
                modelInfo={"modelId": "synthetic-large"},
                turnAgentId=rng.choice(["research", "writing"]),
                appVersion="2.4.0",
            )
            is_down = rng.random() < (DOWN_RATE_WITH_AN_ERROR if tool.failed else DOWN_RATE)
            thumb = thumb_row(user_id, session_id, costs[-1]["messageId"], 1 - 2 * is_down, at)
            if is_down and tool.failed:
                thumb["reason"] = "tool_failed"
            stamp_all(session_id, costs, [thumb], now, own_paths)
            counters = {"thumbsUp": int(not is_down), "thumbsDown": int(is_down)}
            yield from (session_row(user_id, session_id, at, **counters), *costs, thumb)


def watch_until(today: datetime, settings: Settings, send: Send) -> None:
    """A check on each day of the incident, to save the demo's time, and one today."""
    name, own = settings.table_name, settings.feedback_dimensions
    table = Table(shared_client(FOR_PAGES), name, lambda: at, own.values())
    store = Store(table.beside(settings.feedback_state_table))
    for at in (*(today + (day - BROKE_DAYS_AGO) * DAY for day in (1, 2)), today):
        fleet = Fleet(
            table,
            minimum_n=settings.feedback_arm_minimum_n,
            budget=UNLIMITED,
            snapshot=source_at(settings.snapshot_url) if at == today else None,
        )
        watch = Watch(fleet, Incidents(store, settings, send, table.now))
        if problem := watch.record(WatchQuestion.deployed_with(settings)()).problem:
            raise problem
