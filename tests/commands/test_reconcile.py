import threading
from types import SimpleNamespace

import pytest

from tests.support.client import Client
from tests.support.rows import ago
from tests.support.wire import Crash, crash, first

APPLY = ("reconcile", "--apply", "--settle=0")


@pytest.fixture
def while_settling(monkeypatch):
    def arrange(action):
        waiting = SimpleNamespace(sleep=lambda _: action())
        monkeypatch.setattr("response_feedback_cli.commands.reconcile.time", waiting)

    return arrange


@pytest.fixture
def drifted(table):
    table.add_session(thumbsUp=5, thumbsDown=-1)
    table.add_thumb(1, 1)
    table.add_thumb(3, -1)


def test_without_apply_it_shows_the_plan_and_writes_nothing(command, drifted, wire):
    result = command("reconcile")
    assert "s1: 5 up, 0 down -> 1 up, 1 down (would repair)" in result.out
    assert "rows read" in result.err
    assert not any(call.is_write for call in wire.calls)


def test_it_sets_the_counters_from_the_rows_and_nothing_else(command, table, drifted):
    before = table.rows()
    assert command(*APPLY, "--json").json()["drifted"][0]["outcome"] == "repaired"
    assert table.rows() == [*before[:2], before[2] | {"thumbsUp": 1, "thumbsDown": 1}]
    assert command(*APPLY, "--json").json()["drifted"] == []


def test_one_session_needs_no_scan(command, table, drifted, wire):
    table.add_session("other", thumbsUp=3, thumbsDown=0)
    command(*APPLY, "--session", " s1 ")
    assert (table.counts(), table.counts("other")) == ((1, 1), (3, 0))
    assert "Scan" not in wire.operations()


def test_not_tracked_stays_so_where_there_are_no_thumbs(command, api, table, session):
    api.signal()
    command(*APPLY)
    assert table.session() == session


@pytest.mark.parametrize(
    "created_at", [ago(days=400).isoformat(), None], ids=["old", "unknown age"]
)
def test_counters_whose_rows_may_have_expired_are_only_raised(command, table, created_at):
    table.add_session(createdAt=created_at, thumbsUp=5, thumbsDown=0)
    table.add_thumb(3, -1)
    command(*APPLY)
    assert table.counts() == (5, 1)


def test_thumbs_put_while_counters_were_off_become_counted(command, api, table, session):
    Client(COST_DIAGNOSTICS_ENABLED="false").put()
    command(*APPLY)
    assert table.counts() == (1, 0)
    api.delete()
    assert table.counts() == (0, 0)


def test_a_click_whose_counter_update_is_on_its_way_is_not_counted_twice(
    command, api, table, session, wire, while_settling
):
    row_written, go_on = threading.Event(), threading.Event()
    wire.inject(first(lambda: (row_written.set(), go_on.wait(20))), "UpdateItem", "S#")
    click = threading.Thread(target=api.put)
    click.start()
    row_written.wait(20)
    while_settling(lambda: (go_on.set(), click.join()))

    result = command(*APPLY)

    assert table.counts() == (1, 0)
    assert result.code == 1
    assert "Run it again" in result.err


def test_a_click_just_before_the_write_is_not_overwritten(
    command, api, table, drifted, wire, while_settling
):
    while_settling(lambda: wire.inject(first(lambda: api.put(message=9)), "UpdateItem"))
    assert "(busy)" in command(*APPLY).out
    while_settling(lambda: None)
    command(*APPLY)
    assert table.counts() == (2, 1)


@pytest.mark.parametrize("calls_made", range(1, 8))
def test_it_can_be_killed_at_any_call_and_run_again(command, table, session, wire, calls_made):
    table.add_thumb(countedAs=0)
    wire.inject(lambda call: None, times=calls_made)
    wire.inject(crash)
    with pytest.raises(Crash):
        command(*APPLY)
    command(*APPLY)
    assert (table.counts(), "countedAs" in table.rows("F#")[0]) == ((1, 0), False)
