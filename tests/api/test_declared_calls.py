"""The table calls that each job declares, from which its role is made, are those that it makes."""

import os
from collections import defaultdict

import pytest
import time_machine

from response_feedback.jobs import JOBS, ROUTES, START_ROLLOUT
from tests.support.client import Client, path_of
from tests.support.responses import SONNET, anthropic
from tests.support.rows import ago
from tests.support.stamper import run_scheduled, run_stamper
from tests.support.tokens import TokenClient
from tests.support.wire import first


@pytest.mark.parametrize("dimensions", ["", "variant=experiment.variant"])
def test_each_function_makes_the_calls_that_it_declares_and_no_others(
    host, issuer, table, wire, tmp_path, dimensions
):
    os.environ["FEEDBACK_DIMENSIONS"] = dimensions
    api, made = Client(), defaultdict(set)

    def note(function):
        for call in (one for one in wire.calls if one.parameters["TableName"] != table.state.name):
            index = call.parameters.get("IndexName")
            made[function].add((call.operation, index))
            if not index and call.operation not in ("Scan", "DescribeTable"):
                values = call.parameters.get("ExpressionAttributeValues", {})
                partition = call.parameters.get("Key", {}).get("PK") or values[":partition"]
                assert partition["S"].startswith("USER#")
        wire.reset()

    # The longest path: a legacy session row that moves during each click, and a thumb to join.
    table.add_session(SK="S#ACTIVE#0#s1")
    table.add_thumb(1)
    table.add_incident()
    table.add_thumb(9, at=ago(days=8))  # In a completed week.
    for moves, route in enumerate(ROUTES, start=1):
        table.add_thumb(3, -1)
        moved = f"S#ACTIVE#{moves}#s1"
        table.add(table.session() | {"thumbsUp": 1, "thumbsDown": 1})
        wire.inject(first(lambda key=moved: table.move_session(key)), "UpdateItem", "S#")
        user = "admin" if route.path.startswith("/admin") else "user-1"
        assert api.route(route, user=user).status_code in (200, 204)
        note(route.function)
    call = {"model": SONNET, "usage": anthropic()["usage"]}
    facts = {
        "agentId": "a",
        "appVersion": "2",
        "turnClass": "full",
        "durationMs": 9,
        "toolCalls": 1,
    }
    codes = {"experiment.variant": "b"} if dimensions else {}
    for answer in ({"calls": [call], "codes": codes} | facts, {"outcome": "error"}):
        assert TokenClient(issuer).post_answer(sessionId="own", **answer).status_code == 200
    note("post_answer")
    scorer, attempt = TokenClient(issuer), ago(minutes=1).isoformat()
    for value in (0, 1):  # The second removes the first.
        assert (
            scorer.post_score(sessionId="own", value=value, answeredAt=attempt).status_code == 204
        )
    note("post_score")
    table.add_thumb(13, at=ago(days=200))  # Only a judge's agreement reads back so far.
    assert api.decision(decideBy="helpful").status_code == 200
    note("fleet_report")
    run_stamper()
    note("stamp_thumbs")
    table.add_thumb(7)
    run_scheduled("watch_quality")
    note("watch_quality")
    terms = {"decideBy": "helpful", "force": True}
    run = api.call("POST", path_of(START_ROLLOUT), user="admin", json=terms).json
    note("rollouts")
    for user, side in enumerate(("control", "candidate")):
        mark = f"trial:{run['run']}.{run['version']}.{side}"
        assert scorer.post_answer(userId=user, calls=[call], marks=[mark]).status_code == 200
        assert scorer.post_score(userId=user).status_code == 204
    wire.reset()
    table.add_thumb(11, at=ago(seconds=0))
    run_scheduled("step_rollouts")
    note("step_rollouts")
    os.environ["SNAPSHOT_URL"] = str(tmp_path)
    for hours_ago in (3, 0):  # The second run joins a thumb that was given between them.
        with time_machine.travel(ago(hours=hours_ago)):
            run_scheduled("sweep_table", lambda: 0 if "Scan" in wire.operations() else 780_000)
        note("sweep_table")

    declared = defaultdict(set)
    for job in JOBS:
        for call in job.table_calls:
            declared[job.function].add((call.action, call.on.name))
    assert made == declared
