import threading
from types import SimpleNamespace

import pytest

from tests.support.client import Client
from tests.support.rows import ago
from tests.support.wire import Crash, answer, crash, denied, first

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


@pytest.mark.parametrize("calls_made", range(1, 7))
def test_it_can_be_killed_at_any_call_and_run_again(command, table, session, wire, calls_made):
    table.add_thumb(countedAs=0)
    wire.inject(lambda call: None, times=calls_made)
    wire.inject(crash)
    with pytest.raises(Crash):
        command(*APPLY)
    command(*APPLY)
    assert (table.counts(), "countedAs" in table.rows("F#")[0]) == ((1, 0), False)


def test_a_run_that_is_interrupted_while_it_waits_has_written_nothing(
    command, table, session, while_settling
):
    for index, mark in enumerate([None, None, 0]):
        table.add_thumb(index, -1, countedAs=mark)
    before = table.rows()

    def interrupt():
        raise KeyboardInterrupt

    while_settling(interrupt)
    assert (command(*APPLY).code, table.rows()) == (130, before)


def test_a_click_that_began_before_the_counters_existed_is_noticed(
    command, api, table, session, wire, while_settling
):
    table.add_thumb(3, 1)
    session_read, go_on = threading.Event(), threading.Event()
    wire.inject(first(lambda: (session_read.set(), go_on.wait(20))), "UpdateItem", "F#")
    click = threading.Thread(target=api.put, args=[-1])
    click.start()
    session_read.wait(20)
    while_settling(lambda: table.counts() and (go_on.set(), click.join()))

    assert "(busy)" in command(*APPLY).out

    command(*APPLY)
    assert table.counts() == (0, 1)


@pytest.mark.parametrize("broken", [{"thumbsUp": "3"}, {"thumbsUp": {}, "thumbsDown": 2}])
def test_a_counter_of_the_wrong_type_is_repaired_and_named(command, table, broken):
    table.add_session(**broken)
    table.add_thumb(3, -1)
    assert "s1: " in command(*APPLY).out
    assert table.counts() == (0, 1)


def test_a_session_that_the_table_refuses_is_named_and_the_rest_are_repaired(command, table, wire):
    for name in ("s1", "s2"):
        table.add_session(name, thumbsUp=5, thumbsDown=0)
    wire.inject(lambda call: answer(400, {"__type": "ValidationException"}), "UpdateItem", "S#s1")
    result = command(*APPLY)
    assert (result.code, table.counts("s2")) == (1, (0, 0))
    assert result.err.endswith("these sessions: s1.\n")


def test_an_outage_names_the_session_that_it_stopped_at(command, drifted, wire):
    wire.inject(denied, "UpdateItem")
    assert "session s1" in command(*APPLY).err


@pytest.mark.parametrize("arguments", [APPLY, ("erase", "--user=user-1", "--apply")])
def test_legacy_sessions_are_not_searched_for_one_by_one(command, table, wire, arguments):
    for number in range(20):
        name = f"s{number}"
        table.add_session(name, SK=f"S#ACTIVE#2026#{name}", thumbsUp=2, thumbsDown=0)
        table.add_thumb(session=name)
    rows_read = []
    wire.on_landed = lambda call, page: rows_read.extend(page.get("Items", []))

    assert command(*arguments).code == 0

    assert {row["thumbsUp"] for row in table.rows("S#")} == {1}
    assert len(rows_read) <= 4 * 20
