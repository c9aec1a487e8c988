"""The incidents and rollouts that a saved report holds."""

import json
import os
import re

from response_feedback.incidents.models import Slice, Tracked
from response_feedback.incidents.store import Store
from response_feedback.settings import STATE_TABLE_VARIABLE
from tests.support.rows import ago
from tests.support.snapshots import our_table

NAME = "</script><!--<img src=x>"


def events_in(result):
    assert result.code == 0, result.err
    return json.loads(re.search(r'id="events">(.*?)</script>', result.out)[1])


def incident(began_days_ago, ended_days_ago=None):
    at, series = ago(days=began_days_ago), Slice(dimension="model", arm=NAME)
    one = Tracked(kind="silence", start=at, opened_at=at, usual_thumbs=50, series=series)
    return one.ended("closed", ago(days=ended_days_ago)) if ended_days_ago else one


def test_it_has_the_rollouts_and_the_incidents_that_are_open_or_in_its_window(command, table):
    store = Store(our_table().beside(table.state.name))
    incidents = [incident(40, 30), incident(25, 15), incident(5, 4), incident(1)]
    store.update(store.read(), lambda log: log.holding(incidents))
    command("rollout", "start", "cheaper")

    window = f"--from={ago(days=20):%F}", f"--to={ago(days=10):%F}"
    page = command("report", *window, "--html")

    events = events_in(page)
    assert [(one["id"], one["series"]["arm"]) for one in events["incidents"]] == [
        (4, NAME),
        (2, NAME),
    ]
    assert [one["name"] for one in events["rollouts"]["rollouts"]] == ["cheaper"]
    assert NAME not in page.out


def test_it_is_still_written_if_the_state_table_is_wrong_or_not_set(command):
    unread = {"incidents": None, "rollouts": None}
    assert events_in(command("report", "--html", "--state-table=no-such-table")) == unread
    del os.environ[STATE_TABLE_VARIABLE]
    assert events_in(command("report", "--html")) == unread


def test_a_program_pays_for_the_trends_only_if_it_asks(command, table, wire):
    for days in (1, 40):
        table.add_rated(f"day-{days}", up=20, at=ago(days=days))
    assert command("report", "--json").json()["change"] is None
    assert command("report", "--json", "--trends").json()["change"]["downRate"]["n"] == 20
    assert table.state.name not in {call["TableName"] for call in wire.made("Query")}
