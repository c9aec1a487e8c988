"""A time that no row could have is read as no time at all, by every route and command."""

import os

import pytest

from response_feedback.jobs import ROUTES, START_ROLLOUT
from tests.support.client import Client
from tests.support.rows import ago
from tests.support.stamper import run_stamper


def add_rows_dated(table, when):
    table.add_session(createdAt=when, lastMessageAt=when)
    table.add_cost(1, cost=0.5, GSI_SK=f"C#{when}", timestamp=when)
    table.add_cost(3, cost=0.25)
    for index in (1, 3):
        table.add(table.add_signal(index) | {"updatedAt": when})
    table.add_thumb(1, -1, retryMessageId=2, turnFacts={"version": 2, "answeredAt": when})
    table.add_thumb(3, updatedAt=when, GSI1SK=when)
    table.add_thumb(5, updatedAt=when)
    table.add_thumb(7, turnFacts={"answeredAt": ago(hours=5).isoformat(), "ratedAt": when})


@pytest.mark.parametrize("when", ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"])
def test_its_rows_are_set_apart_and_nothing_fails(table, snapshot, command, when):
    add_rows_dated(table, when)
    live = snapshot.report()
    snapshot.make()
    swept = snapshot.report()
    assert live["totals"] == swept["totals"]
    assert (live["totals"]["up"], live["totals"]["down"]) == (1, 1)
    undated = snapshot.rows("answered_at IS NULL AND thumb IS NULL")
    assert [row["known_cost_usd"] for row in undated] == [0.5]

    for arguments in (
        ["report", "--snapshot", os.environ["SNAPSHOT_URL"]],
        ["watch"],
        ["export"],
        ["export", "--user", "user-1"],
        ["backfill"],
        ["reconcile"],
    ):
        assert command(*arguments).code == 0, arguments
    assert "no readable time" in command("doctor").out
    run_stamper()
    table.add_incident()
    api = Client()
    for route in sorted(ROUTES, key=lambda route: (route != START_ROLLOUT, route.method != "GET")):
        user = "admin" if route.path.startswith("/admin") else "user-1"
        assert api.route(route, user=user).status_code < 300, route.key
    assert command("erase", "--user", "user-1", "--apply").code == 0
