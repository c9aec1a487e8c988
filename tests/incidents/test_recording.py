"""The hourly function, the command and the routes keep incidents, and tell of each once."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from response_feedback.errors import FeedbackError
from response_feedback.incidents.models import Tracked
from response_feedback.incidents.store import MOST_ENDED, Log
from tests.support.rows import ago
from tests.support.stamper import run_scheduled
from tests.support.wire import ALWAYS, denied, first

INCIDENTS = "/admin/feedback/incidents"
BAD_RELEASE = {"dimension": "appVersion", "arm": "1.1", "measure": None}


def check():
    return run_scheduled("watch_quality")


def recorded(api):
    return [
        (one["id"], one["state"])
        for one in api.call("GET", INCIDENTS, user="admin").json["incidents"]
    ]


@pytest.fixture
def alarm(metrics):
    os.environ["POWERTOOLS_METRICS_DISABLED"] = "false"
    return lambda: [record["QualityDrops"][0] for record in metrics("QualityDrops")]


def test_one_is_told_as_it_opens_and_as_it_ends_and_the_alarm_follows_it(
    drop, table, topic, clock, alarm
):
    os.environ["FEEDBACK_CONSOLE_URL"] = "https://chat.example.com/console"
    assert [check()["messages"] for _ in range(2)] == [1, 0]
    clock.shift(timedelta(hours=26))
    table.add_rated("rolled-back", up=40, appVersion="1.0")
    assert [check()["messages"] for _ in range(2)] == [1, 0]

    opened, ended = topic.messages
    assert opened.startswith('Answers got worse for the new app version "1.1"')
    assert opened.splitlines()[-1].startswith("https://chat.example.com/console#/?from=")
    assert 'app version "1.1" was withdrawn' in ended.splitlines()[0]
    assert alarm() == [1, 1, 0, 0]
    assert "rater-" not in str(table.state.scan()["Items"])


def test_the_command_and_the_route_change_nothing_until_it_is_given_record(
    drop, table, command, topic, api
):
    looked = command("watch", "--json")
    assert looked.code == 3
    for reply in (looked.json(), api.watch().json):
        assert [(one["id"], one["cause"]) for one in reply["incidents"]] == [(None, BAD_RELEASE)]
    assert (table.state.scan()["Items"], topic.messages) == ([], [])

    done = command("watch", "--record")

    assert (done.code, len(topic.messages), recorded(api)) == (3, 1, [(1, "open")])
    assert done.out.startswith("- Incident 1: Answers got worse")


def test_a_quiet_check_says_how_much_it_could_check_and_writes_nothing(usual, table, command):
    assert command("watch").out.startswith("Too few thumbs")
    table.add_rated("new", up=20, appVersion="1.0")
    done = command("watch", "--record")
    assert (done.code, done.out.split(":")[0], table.state.scan()["Items"]) == (
        0,
        "The thumbs alone show no drop in 2 series",
        [],
    )


def test_an_admin_closes_one_and_it_stays_closed(drop, api, topic, alarm):
    check()
    close = f"{INCIDENTS}/1/close"
    assert api.call("POST", close).status_code == 403
    assert api.call("POST", close, user="admin").json["state"] == "closed"
    check()

    assert (recorded(api), alarm(), len(topic.messages)) == ([(1, "closed")], [1, 0], 2)
    assert api.call("POST", close, user="admin").status_code == 409
    assert api.call("POST", f"{INCIDENTS}/2/close", user="admin").status_code == 404
    assert api.call("POST", f"{INCIDENTS}/one/close", user="admin").status_code == 422


def test_the_command_closes_one_even_while_the_topic_is_down(drop, command, topic, api):
    check()
    topic.is_down = True
    assert command("watch", "--close", " #1").code == 0
    assert "no longer open" in command("watch", "--close=1").err
    assert command("watch").code == 0
    topic.is_down = False
    assert (check()["messages"], recorded(api)) == (1, [(1, "closed")])


def test_a_message_that_could_not_be_sent_is_sent_by_the_next_run(drop, topic, alarm):
    topic.is_down = True
    with pytest.raises(FeedbackError, match="topic refused"):
        check()
    topic.is_down = False
    assert [check()["messages"] for _ in range(2)] == [1, 0]
    assert alarm() == [1, 1, 1]


def test_two_checks_at_once_open_one_incident(drop, topic, wire, api):
    wire.inject(first(check), "UpdateItem", "NAME#")
    check()
    assert (recorded(api), len(topic.messages)) == ([(1, "open")], 1)


def test_a_check_that_fails_is_no_recovery(drop, table, wire, alarm):
    check()
    wire.inject(
        lambda call: denied(call) if call.parameters.get("IndexName") else None, times=ALWAYS
    )
    with pytest.raises(FeedbackError):
        check()
    assert alarm() == [1, 1]


def damaged(table, wire):
    row = {"PK": "INCIDENTS", "SK": "NAME#incidents", "format": 1, "revision": "r", "body": "{"}
    table.state.put_item(Item=row)


def unwritable(table, wire):
    wire.inject(denied, "UpdateItem", times=ALWAYS)


@pytest.mark.parametrize("fault", [damaged, unwritable])
def test_with_no_state_it_tells_at_once_and_then_a_few_times_a_day(
    fault, table, wire, topic, clock, alarm
):
    clock.move_to(datetime.now(UTC).replace(hour=5, minute=10))
    table.add_rated("old", up=24, at=ago(days=10))
    table.add_rated("bad", down=24, at=ago(minutes=30))
    fault(table, wire)
    told = []
    for _ in range(5):
        with pytest.raises(FeedbackError, match="state table"):
            check()
        told.append(len(topic.messages))
        clock.shift(timedelta(hours=1))
    assert (told, alarm()) == ([1, 1, 1, 2, 2], [1] * 5)
    assert "It could not be recorded" in topic.messages[0]


def test_unreadable_incidents_are_named_and_never_shown_as_none(drop, table, wire, api, command):
    damaged(table, wire)
    watched = api.watch().json
    assert (watched["incidentsTracked"], len(watched["incidents"])) == (False, 1)
    assert api.call("GET", INCIDENTS, user="admin").status_code == 503
    assert "delete the row whose PK is INCIDENTS" in " ".join(command("doctor").out.split())
    assert "Incidents were not read." in command("report", "--markdown").out


def test_the_markdown_report_shows_a_collapse_and_its_incident(drop, command):
    check()
    text = command("report", "--days=7", "--markdown").out
    assert "Down rate: **66.7% of 36 thumbs**, worse than 0.0% of 24 in the window before." in text
    assert "- **Incident 1.** Answers got worse for the new app version `1.1`" in text
    plain = command("report", "--days=7").out
    for shown in (text, plain):
        places = [shown.index(one) for one in ("Incident 1", "Down rate", "App version")]
        assert (places == sorted(places), "points" in shown) == (True, False)
    earlier = command("report", f"--to={ago(days=5):%F}", "--markdown").out
    assert "- **Incident 1.**" in earlier  # It began later, but is still open.


def test_only_the_latest_ended_ones_are_kept_and_no_number_is_used_twice():
    still_open = Tracked(kind="silence", start=ago(days=99), opened_at=ago(days=99))
    ended = [still_open.ended("closed", ago(days=day)) for day in range(MOST_ENDED + 2, 0, -1)]
    log = Log().holding([still_open, *ended])
    assert [one.id for one in log.incidents] == [1, *range(4, MOST_ENDED + 4)]
    assert log.holding([*log.incidents, still_open]).incidents[-1].id == MOST_ENDED + 4
