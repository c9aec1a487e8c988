from datetime import timedelta

import pytest

from response_feedback.table.keys import answer_partition
from tests.support.rows import ago
from tests.support.wire import ALWAYS, costing, first, provisioned, small_pages, throttled

UNINDEXED = {"GSI1PK": None, "GSI1SK": None, "signal": None}


@pytest.fixture
def old_thumbs(api, table, session):
    table.add_cost(3, "full", at=ago(days=20))
    table.add_thumb(3, -1, at=ago(days=20), **UNINDEXED)
    table.add_thumb(5, 1, at=ago(days=10))
    api.signal()


def test_without_apply_it_only_counts(command, table, old_thumbs):
    before = table.rows()
    plan = command("backfill", "--json").json()
    of_answers = {"answerRows": 0, "answerRowsIndexed": 0, "sessionRowsGivenExpiry": 0}
    assert plan == {"applied": False, "thumbs": 2, "indexed": 1, "stamped": 2} | of_answers
    assert table.rows() == before


def test_it_brings_older_thumbs_into_the_report_once(command, api, old_thumbs):
    assert api.fleet().json["totals"]["down"] == 0
    command("backfill", "--apply")
    assert api.fleet().json["arms"]["turnClass"][0]["down"] == 1
    assert "Indexed: 0. Stamped: 0." in command("backfill", "--apply").out


def test_a_flip_meanwhile_keeps_its_own_index_keys(command, api, table, old_thumbs, wire):
    wire.inject(first(lambda: api.put(1)), "UpdateItem")
    command("backfill", "--apply")
    assert table.rows("F#")[0]["GSI1PK"] == "FEEDBACK#up"


def test_a_withdrawal_meanwhile_stays_withdrawn(command, api, table, old_thumbs, wire):
    wire.inject(first(api.delete), "UpdateItem")
    command("backfill", "--apply")
    marker, *others = table.rows("F#")
    assert [row["SK"] for row in others] == ["F#s1#3#copy", "F#s1#5"]
    assert (marker["signal"], marker.keys() & {"value", "GSI1PK", "turnFacts"}) == (
        "withdrawn",
        set(),
    )
    assert api.fleet().json["totals"]["down"] == 0


def test_a_stamp_that_counted_side_calls_is_written_again(command, api, table):
    at = ago(days=20)
    table.add_cost(1, at=at, compactionEvents=[{"kind": "applied"}])
    for second in range(1, 5):
        table.add_cost(None, at=at + timedelta(seconds=second), callKind="title")
    table.add_cost(3, at=at + timedelta(minutes=1))
    table.add_thumb(3, at=at + timedelta(minutes=2))
    command("backfill", "--apply")
    (row,) = table.rows("F#")
    table.add(row | {"turnFacts": row["turnFacts"] | {"callsSinceCompaction": 5}})

    assert command("backfill", "--apply", "--json").json()["stamped"] == 1

    assert table.rows("F#")[0]["turnFacts"]["callsSinceCompaction"] == 1
    assert [arm["key"] for arm in api.fleet().json["arms"]["callsSinceCompaction"]] == ["1-3 calls"]


def add_recorded(table, message=1, key=None, at=None):
    """As 0.3.0's recorder wrote it: with a time key only if the answer was in a rollout."""
    at = at or ago(days=20)
    written = at.isoformat(timespec="microseconds")
    return table.add_cost(
        message,
        at=at,
        SK=f"C#s1#{message}#block",
        GSI_SK=f"C#{written}",
        GSI1PK=key,
        GSI1SK=key and written,
        wholeTurn=True,
        modelInfo={"modelId": "m", "recorded": {"attempt": True, "calls": 1}},
    )


@pytest.mark.parametrize("key", [None, "ROLLOUT#trial#1#3", "ROLLOUTS#several#0"])
def test_an_older_recorders_answer_is_keyed_once_and_under_its_own_time(command, table, key):
    at = ago(days=20).replace(microsecond=0)
    row = add_recorded(table, key=key, at=at)

    planned = command("backfill").out
    assert ("rows: 1. To index: 1." in planned, "--apply" in planned) == (True, True)
    assert table.rows() == [row]
    assert "rows: 1. Indexed: 1." in command("backfill", "--apply").out

    time_key = {"GSI1PK": answer_partition("s1"), "GSI1SK": f"{at:%FT%T}.000000+00:00"}
    assert table.rows() == [row | time_key]
    assert "rows: 1. Indexed: 0." in command("backfill", "--apply").out


def test_no_other_cost_row_is_written(command, table, wire):
    table.add_cost(1, modelInfo={"modelId": "m"})
    table.add_cost(3, GSI1PK=None, GSI1SK=None)
    table.add_cost(5, GSI1PK="ROLLOUT#the-hosts-own", modelInfo={"recorded": "yes"})
    add_recorded(table, 7, key="USER#user-1")
    add_recorded(table, 9, key="ANSWERS#4")
    add_recorded(table, 11, at=ago(days=400))
    table.add(add_recorded(table, 13) | {"GSI_SK": "C#soon"})

    done = command("backfill", "--apply", "--json")

    assert (done.json()["answerRows"], wire.made("UpdateItem")) == (2, [])
    assert "could not be decoded: 1" in done.err


@pytest.mark.parametrize("key", [None, "ROLLOUT#trial#1#3"])
@pytest.mark.parametrize("meanwhile", ["deleted", "written again"])
def test_an_answer_that_changed_meanwhile_stays_as_it_is(command, table, wire, key, meanwhile):
    row = add_recorded(table, key=key)
    newer = row | {"GSI1PK": answer_partition("s1"), "GSI1SK": ago(seconds=0).isoformat()}
    is_deleted = meanwhile == "deleted"
    wire.inject(first(lambda: table.remove(row) if is_deleted else table.add(newer)), "UpdateItem")

    done = command("backfill", "--apply", "--json").json()

    assert (done["answerRowsIndexed"], table.rows()) == (0, [] if is_deleted else [newer])


def test_an_answer_that_the_sweep_has_not_found_counts_as_soon_as_it_is_keyed(
    command, table, snapshot
):
    snapshot.make()
    add_recorded(table, key="ROLLOUT#trial#1#3", at=ago(minutes=30))
    assert snapshot.report()["traffic"]["answers"] == 0

    command("backfill", "--apply")

    assert table.rows("C#")[0]["GSI1SK"] > ago(minutes=1).isoformat()
    assert snapshot.report()["traffic"]["answers"] == 1


def test_one_scan_of_many_pages_finds_both_kinds_and_outlasts_throttling(command, table, wire):
    for message in (1, 3, 5):
        add_recorded(table, message)
        table.add_thumb(message, at=ago(days=19), **UNINDEXED)
    wire.inject(small_pages, "Scan", times=ALWAYS)
    wire.inject(throttled, "UpdateItem", times=7)

    done = command("backfill", "--apply", "--json").json()

    assert (done["answerRowsIndexed"], done["indexed"], done["stamped"]) == (3, 3, 3)
    assert sum("ExclusiveStartKey" not in scan for scan in wire.made("Scan")) == 1


def test_its_scan_keeps_to_a_tenth_of_the_capacity(command, table, wire, pauses):
    for message in range(5):
        table.add_cost(message)
    wire.inject(provisioned(10), "DescribeTable")
    wire.inject(costing(30), "Scan")

    assert "held to 1 read units a second" in command("backfill").out
    assert sum(pauses) == pytest.approx(30, abs=0.1)
