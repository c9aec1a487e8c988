import json
import re
from datetime import date, timedelta

import pytest
import time_machine
from flask import Flask, request
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from response_feedback.jobs import GET_FLEET, ROUTES
from response_feedback_cli.local.dynamodb import turn_on_ttl
from response_feedback_cli.local.server import serving
from response_feedback_cli.operations.check_prices import check_prices
from tests.support.host import SESSION
from tests.support.rows import ago
from tests.support.wire import ALWAYS, answer, denied, described_as


@pytest.fixture
def healthy(table):
    turn_on_ttl(table.resource)


def findings(result, level):
    return {one["subject"]: one for one in result.json()["findings"] if one["level"] == level}


def test_a_healthy_set_up_passes_and_is_left_unchanged(command, api, host, healthy, wire):
    with serving(DispatcherMiddleware(host.app, {"/api": api.app})) as site:
        result = command("doctor", "--json", "--url", f"{site}/")
    assert result.code == 0
    # These note the list's age, that there is no topic, and that no snapshot was named.
    assert findings(result, "note").keys() <= {"price list", "rollouts", "snapshot"}
    assert findings(result, "ok").keys() >= {"console", *(route.key for route in ROUTES)}
    assert set(wire.operations()) == {"DescribeTable", "DescribeTimeToLive", "Scan", "Query"}


def test_it_says_how_old_the_price_list_is_and_notes_an_old_one(command, healthy):
    (found,) = (
        one for one in command("doctor", "--json").json()["findings"] if "price" in one["subject"]
    )
    newest = date.fromisoformat(re.search(r"\d{4}-\d\d-\d\d", found["found"])[0])
    fresh, old = (check_prices(newest + timedelta(days)) for days in (60, 61))
    assert (fresh.level, old.level) == ("ok", "note")
    assert "61 days old" in old.found


def test_each_fault_of_the_table_comes_with_what_to_do(command, wire):
    def spoiled(call):
        described = json.loads(call.send().content)
        table = described["Table"]
        table["KeySchema"].pop()
        table["GlobalSecondaryIndexes"].pop()
        table["GlobalSecondaryIndexes"][0]["Projection"] = {"ProjectionType": "KEYS_ONLY"}
        table["SSEDescription"] = {"KMSMasterKeyArn": "the-key"}
        return answer(200, described)

    wire.inject(spoiled, "DescribeTable")
    result = command("doctor", "--json")

    problems = findings(result, "problem")
    assert result.code == 1
    assert problems.keys() == {"table", "SessionLookupIndex", "UserTimestampIndex", "TTL"}
    assert all(problem["todo"] for problem in problems.values())
    assert "tableKeyArn=the-key" in findings(result, "note")["encryption"]["todo"]


def test_a_host_that_answers_with_a_page_is_a_problem(command, host, healthy):
    host.answers[SESSION] = "<html>"
    assert findings(command("doctor", "--json"), "problem").keys() == {f"host {SESSION}"}


def test_a_host_url_that_reaches_us_is_a_problem(command, api, healthy):
    with serving(api.app) as url:
        assert "never reaches us" in command("doctor", "--host-api-url", url).out


def test_routes_that_the_host_still_answers_are_noted(command, host, healthy):
    with serving(DispatcherMiddleware(Flask(__name__), {"/api": host.app})) as site:
        result = command("doctor", "--json", "--url", f"{site}/api")
    assert result.code == 0
    assert findings(result, "note")[GET_FLEET.key]["found"] == "the host answered (404)"


def test_a_policy_that_would_leave_the_console_blank_is_a_problem(command, api, host, healthy):
    @api.app.after_request
    def as_the_hosts_behaviour(response):
        response.headers["Content-Security-Policy"] = "default-src 'none'"
        return response

    with serving(DispatcherMiddleware(host.app, {"/api": api.app})) as site:
        result = command("doctor", "--json", "--url", site)
    assert findings(result, "problem").keys() == {"console"}


def test_a_behaviour_that_does_not_strip_the_prefix_is_a_problem(command, api, healthy):
    with serving(api.app) as site:
        assert "strips /api" in command("doctor", "--url", site).out


@pytest.mark.parametrize(
    ("guarded", "level"), [(["/api"], "problem"), (["/api", "/host-api"], "ok")]
)
def test_a_way_to_the_host_without_its_security_headers_is_a_problem(
    command, host, healthy, guarded, level
):
    @host.app.after_request
    def guard(response):
        if request.script_root in guarded:
            response.headers["Content-Security-Policy"] = "default-src 'none'"
        return response

    ways = dict.fromkeys(["/api", "/host-api"], host.app)
    with serving(DispatcherMiddleware(Flask(__name__), ways)) as site:
        result = command("doctor", "--json", "--host-api-url", f"{site}/host-api")
    assert "/host-api" in findings(result, level)


def test_a_sample_of_rows_says_what_joins_what_it_carries_and_why_the_rest_does_not(
    command, table, healthy
):
    table.add_session()
    table.add_cost("1", cost="0.25", modelInfo={"modelId": "m"})
    table.add_cost(1, session="no-row")
    table.add_cost("PRIVATE")
    table.add_cost(None)
    table.add_cost(5, GSI_SK="C#PRIVATE")
    table.add_cost(7, GSI_PK="s1")
    table.add_cost("voice:1")
    for who in ({}, {"message": 9}, {"user": "other"}, {"session": "empty"}):
        table.add_thumb(**{"message": 1} | who)

    result = command("doctor", "--json")

    noted = {
        subject: set(one["found"].split("; ")) for subject, one in findings(result, "note").items()
    }
    assert noted["cost rows"] == {
        "2 of 6 sampled can be joined to a thumb (33%)",
        "1 with a messageId that is no whole number, nor a text id with wholeTurn",
        "1 with no messageId",
        "1 with no readable time in GSI_SK",
        "1 with no GSI_PK that starts with SESSION#",
    }
    assert noted["thumbs"] == {
        "1 of 4 sampled join a turn (25%)",
        "1 with no cost row at their message index",
        "1 with cost rows only under another user id",
        "1 with no cost row with a readable time in their session",
    }
    assert noted["sessions"] == {"1 of 2 have no session row, and so refuse every thumb"}
    assert "of those 2: costUsd 1, model 1, turnClass 0" in findings(result, "ok")["facts"]["found"]
    assert (result.code, "PRIVATE" in result.out) == (0, False)


def test_rows_that_never_join_are_a_problem_and_a_role_that_cannot_scan_is_not(
    command, table, healthy, wire
):
    table.add_cost(None)
    assert findings(command("doctor", "--json"), "problem").keys() == {"cost rows"}
    wire.inject(denied, "Scan", times=ALWAYS)
    result = command("doctor", "--json")
    assert (result.code, "not sampled" in findings(result, "note")["cost rows"]["found"]) == (
        0,
        True,
    )


def test_recorded_answers_that_lack_the_time_key_are_noted_until_a_backfill(
    command, table, healthy
):
    table.add_cost(1)
    for message, key in enumerate([None, "ROLLOUT#trial#1#3", "ANSWERS#2"], start=2):
        table.add_cost(message, modelInfo={"recorded": {"attempt": True}}, GSI1PK=key)

    noted = findings(command("doctor", "--json"), "note")["recorded answers"]
    assert (noted["found"][:14], "backfill --apply" in noted["todo"]) == ("2 of 3 sampled", True)
    command("backfill", "--apply")
    assert "recorded answers" in findings(command("doctor", "--json"), "ok")


@pytest.mark.parametrize(("megabytes", "level", "hours"), [(45, "ok", 3.2), (450, "note", 32.0)])
def test_it_says_whether_a_tenth_of_the_capacity_can_sweep_the_table_daily(
    command, healthy, wire, megabytes, level, hours
):
    small = {"ProvisionedThroughput": {"ReadCapacityUnits": 5}, "TableSizeBytes": megabytes * 2**20}
    wire.inject(described_as(**small), "DescribeTable")
    assert findings(command("doctor", "--json"), level)["sweep"]["found"] == (
        f"takes at most 0.5 of the table's 5 read units a second, and so needs {hours} h to read it"
    )


def test_it_says_whether_the_snapshot_is_missing_partial_whole_or_stale(
    command, healthy, snapshot, wire
):
    def found():
        each = command("doctor", "--json").json()["findings"]
        return next((one["level"], one["found"]) for one in each if one["subject"] == "snapshot")

    assert found() == ("note", "No snapshot has been made there yet.")
    wire.reset()
    snapshot.run_function(lambda: 60_000 if "Scan" in wire.operations() else 780_000)
    assert found() == ("note", "has 1 of its 3 parts after 0 h")
    snapshot.make()
    assert found() == ("ok", "is whole, and its oldest part is 0 h old")
    with time_machine.travel(ago(hours=-37)):
        assert found() == ("problem", "is whole, and its oldest part is 37 h old")
    (snapshot.folder / "private/key").unlink()
    assert found() == ("problem", "The snapshot's key is missing or has changed.")
