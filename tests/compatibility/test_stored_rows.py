"""Rows that the released code wrote read whole, and the released code reads ours."""

import pytest

from tests.support.stamper import run_stamper

DESCRIBED = {"modelInfo": {"modelId": "m"}, "turnAgentId": "a", "appVersion": "2"}


def within(new, old):
    """`new`, less the keys that `old` lacks."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: within(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [within(*pair) for pair in zip(new, old, strict=True)]
    return new


def answers(api):
    return {"thumbs": api.thumbs().json, "profile": api.profile().json, "fleet": api.fleet().json}


@pytest.fixture
def written(released, host, table, session):
    costs = table.add_turn(1, 0.25, turn="full", agentSwitched=True, **DESCRIBED)
    costs += table.add_turn(3, 0.5, turn="none", compactionEvents=[{"kind": "applied"}])
    read_then = released.do("write")
    del read_then["fleet"]["window"]
    return costs, read_then


def test_thumbs_signals_and_stamps_read_as_they_did(api, table, written):
    costs, read_then = written
    assert sum("turnFacts" in row for row in table.rows("F#")) == 3
    assert read_then["profile"]["feedback"]["implicit"] == {"copied": 1, "continued": 1}
    assert within(answers(api), read_then) == read_then

    for row in costs:
        table.remove(row)
    assert within(api.fleet().json, read_then["fleet"]) == read_then["fleet"]


def test_counted_as_still_gives_back_what_each_thumb_added(api, table, written):
    assert [row.get("countedAs") for row in table.rows("F#") if "value" in row] == [None, 1, 0]
    for index in (1, 3, 99):
        api.delete(message=index)
    assert table.counts() == (0, 0)


def test_after_a_rollback_the_released_code_reads_our_rows(released, api, table, session):
    costs = table.add_turn(1, 0.10, 0.20, 0.05, turn="full", outcome="completed", **DESCRIBED)
    table.add_thumb(5, -1, reason="wrong")
    api.put(1, message=7)
    api.signal()
    assert run_stamper() == 1
    for row in costs:
        table.remove(row)

    read_there = released.do("read")

    del read_there["fleet"]["window"]
    assert read_there["fleet"]["arms"]["model"][0]["meanCostUsd"] == 0.35
    assert within(answers(api), read_there) == read_there
