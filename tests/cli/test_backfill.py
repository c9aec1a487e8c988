from datetime import timedelta

import pytest

from tests.support.rows import ago
from tests.support.wire import first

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
    assert plan == {"applied": False, "thumbs": 2, "indexed": 1, "stamped": 2}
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
    assert [row["SK"] for row in table.rows("F#")] == ["F#s1#3#copy", "F#s1#5"]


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
