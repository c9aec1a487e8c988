"""A time that no row could have is read as no time at all, by every route and command."""

import os
from functools import partial

from response_feedback.jobs import ROUTES, START_ROLLOUT
from tests.support.client import Client
from tests.support.rows import ago
from tests.support.stamper import run_stamper

TIME_OF_SESSION = {"s1": "0001-01-01T00:00:00+14:00", "s2": "9999-12-31T23:59:59-12:00"}


def add_rows_dated(table, session, when):
    add_cost, add_thumb = (
        partial(add, session=session) for add in (table.add_cost, table.add_thumb)
    )
    table.add_session(session, createdAt=when, lastMessageAt=when)
    add_cost(1, cost=0.5, GSI_SK=f"C#{when}", timestamp=when)
    add_cost(3, cost=0.25)
    for index in (1, 3):
        table.add(table.add_signal(index, session=session) | {"updatedAt": when})
    add_thumb(1, -1, retryMessageId=2, turnFacts={"version": 2, "answeredAt": when})
    add_thumb(3, updatedAt=when, GSI1SK=when)
    add_thumb(5, updatedAt=when)
    add_thumb(7, turnFacts={"answeredAt": ago(hours=5).isoformat(), "ratedAt": when})


def test_its_rows_are_set_apart_and_nothing_fails(table, snapshot, command):
    for session, when in TIME_OF_SESSION.items():
        add_rows_dated(table, session, when)
    live = snapshot.report()
    snapshot.make()
    swept = snapshot.report()
    assert live["totals"] == swept["totals"]
    assert (live["totals"]["up"], live["totals"]["down"]) == (2, 2)
    undated = snapshot.rows("answered_at IS NULL AND thumb IS NULL")
    assert [row["known_cost_usd"] for row in undated] == [0.5, 0.5]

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
        for session in TIME_OF_SESSION if "{sessionId}" in route.path else ["s1"]:
            assert api.route(route, user=user, session=session).status_code < 300, route.key
    assert command("erase", "--user", "user-1", "--apply").code == 0
