"""The rows, stamps and snapshots that each release stored open whole today.

In each archive, user-1 rated two answers and one message with no cost row, twice with the counters
off. Eight more users each had a rated answer of two calls, $0.10 and $0.20, and an unrated one of
$0.40. From 0.2.0, the recorder wrote user-2's answer of two calls at $0.375. In 0.3.0 it also wrote
one with a text id and a helper's part, at $0.125 and $0.0625, and one that failed. Every thumb was
then stamped, the table was swept, and a second sweep ran out of time in its first segment.
"""

import os
from copy import deepcopy
from datetime import timedelta

import pytest

from response_feedback.recorder import ModelCall, Recorder
from tests.compatibility.comparing import differences
from tests.support.rows import ago
from tests.support.stamper import run_scheduled

EVERY_RELEASE = pytest.mark.parametrize("archive", ["0.1.0", "0.2.0", "0.3.0"])
SINCE_THE_RECORDER = pytest.mark.parametrize("archive", ["0.2.0", "0.3.0"])

# By session and message: the thumb, and the cost of its answer.
OF_THE_HOST = {("s1", 1): (-1, 0.25), ("s1", 3): (-1, 0.5), ("s1", 99): (1, None)} | {
    (f"rated-{number}", 3): (-1 if number % 3 else 1, 0.3) for number in range(8)
}
RATED = {
    "0.1.0": OF_THE_HOST,
    "0.2.0": OF_THE_HOST | {("recorded", 3): (-1, 0.75)},
    "0.3.0": OF_THE_HOST | {("recorded", 3): (-1, 0.75), ("recorded", "msg_01"): (1, 0.1875)},
}
# The answers, the dollars of those with a price, and the thumbs.
TOTALS = {"0.2.0": (19, 7.1, 12), "0.3.0": (21, 7.2875, 13)}


@pytest.fixture
def table(frozen):
    return frozen.table


def by_message(thumbs):
    return {(one["sessionId"], one["messageId"]): (one["value"], one["costUsd"]) for one in thumbs}


def rated(api):
    return by_message(api.answers().json["thumbs"])


def remove_cost_rows(table):
    for row in table.rows("C#"):
        table.remove(row)


def totals(report):
    assert report["snapshot"]["status"] == "ok", report["snapshot"]
    return report["traffic"]["answers"], report["traffic"]["costUsd"], report["totals"]["thumbs"]


@EVERY_RELEASE
def test_thumbs_signals_and_counters_read_as_they_did(api, frozen):
    today = {"thumbs": api.thumbs().json, "profile": api.profile().json}
    assert list(today["thumbs"]["feedback"]) == ["1", "3", "99"]
    assert today["profile"]["feedback"]["implicit"] == {"copied": 1, "continued": 1}
    then = deepcopy({name: frozen.replies[name] for name in today})
    # Message 99 was rated and has no cost row, so the session's total is now given as a floor.
    if "sessionCostIncomplete" in then["profile"]["feedback"]:
        then["profile"]["feedback"]["sessionCostIncomplete"] = True
    assert list(differences(today, then)) == []


@pytest.mark.parametrize("archive", ["0.1.0"])
def test_a_thumb_with_a_first_stamp_is_joined_to_the_whole_cost_of_its_answer(api, archive):
    assert rated(api) == RATED[archive]


@SINCE_THE_RECORDER
@pytest.mark.parametrize("cost_rows", ["there", "expired"])
def test_every_fact_of_a_rated_answer_reads_as_it_did(api, frozen, archive, cost_rows):
    if cost_rows == "expired":
        remove_cost_rows(frozen.table)
    thumbs = api.answers().json["thumbs"]
    assert by_message(thumbs) == RATED[archive]
    assert list(differences(thumbs, frozen.replies["list"]["thumbs"])) == []


@pytest.mark.parametrize("archive", ["0.1.0"])
def test_a_first_stamp_gives_its_last_calls_cost_once_the_cost_rows_are_gone(api, table):
    remove_cost_rows(table)
    assert rated(api) == {
        message: (value, 0.2 if usd == 0.3 else usd)
        for message, (value, usd) in OF_THE_HOST.items()
    }


@EVERY_RELEASE
def test_counted_as_still_gives_back_what_each_thumb_added(api, table):
    marks = [row.get("countedAs") for row in table.rows("F#s1#") if "value" in row]
    assert (marks, table.counts()) == ([None, 1, 0], (1, 1))
    for index in (1, 3, 99):
        api.delete(message=index)
    assert table.counts() == (0, 0)


@SINCE_THE_RECORDER
def test_recording_an_answer_again_replaces_all_its_rows(api, table):
    ids = {"user_id": "user-2", "session_id": "recorded", "message_id": 3}
    calls, at = [ModelCall("m", None, 0.125)], ago(hours=4, minutes=30)
    Recorder(table.resource.name).record_answer(**ids, calls=calls, answered_at=at)
    table.resource.update_item(
        Key={"PK": "USER#user-2", "SK": "F#recorded#3"}, UpdateExpression="REMOVE turnFacts"
    )
    assert rated(api)["recorded", 3] == (-1, 0.125)


@SINCE_THE_RECORDER
def test_the_snapshot_gives_every_answer_as_it_did(api, frozen, archive):
    today, then = api.fleet().json, frozen.replies["report"]
    assert totals(today) == TOTALS[archive]
    figures = {name: then[name] for name in ("totals", "coverage", "traffic", "reasons")}
    assert list(differences(today, figures)) == []
    assert {arm["key"]: arm["traffic"]["answers"] for arm in today["arms"]["variant"]} == {
        "0": 6,
        "1": 6,
        "2": 4,
        "b": 1,
    }


@SINCE_THE_RECORDER
def test_todays_sweep_carries_on_in_the_snapshot(api, archive, tmp_path):
    assert (tmp_path / "snapshot/work/bookmark").exists()

    # It takes one segment, and does not start afresh.
    assert run_scheduled("sweep_table")["segments"] == 1
    assert totals(api.fleet().json) == TOTALS[archive]


@pytest.mark.parametrize("archive", ["0.3.0"])  # test_unsigned_snapshot.py sweeps all of 0.2.0's.
def test_a_whole_sweep_keeps_its_answers_and_adds_a_new_one(api, frozen, archive, command):
    frozen.table.add_turn(1, 0.5, user="newcomer", session="new")
    frozen.clock.shift(timedelta(minutes=1))
    assert command("snapshot", "--to", os.environ["SNAPSHOT_URL"]).code == 0
    answers, usd, thumbs = TOTALS[archive]
    assert totals(api.fleet().json) == (answers + 1, usd + 0.5, thumbs)
