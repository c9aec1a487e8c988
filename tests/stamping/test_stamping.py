import pytest
import time_machine

from response_feedback.errors import TableThrottled, TableUnavailable
from tests.support.rows import ago
from tests.support.stamper import run_stamper
from tests.support.wire import ALWAYS, denied, first, throttled


@pytest.fixture
def clock():
    with time_machine.travel(ago(seconds=0), tick=False) as traveller:
        yield traveller


def test_the_report_is_the_same_stamped_or_not_and_then_reads_no_cost_rows(api, table, wire, clock):
    described = {"modelInfo": {"modelId": "mödel"}, "turnAgentId": "a", "appVersion": "2"}
    table.add_cost(1, "full", cost=0.1, compactionEvents=[{"kind": "applied"}], **described)
    table.add_cost(1, "digestOnly", cost=0.000002, agentSwitched=True, **described)
    table.add_cost(3, "none", cost=0.000001)
    table.add_cost(5)
    for index in (1, 3, 5, 7):
        table.add_thumb(index, -1)
    question = {"splitAt": ago(hours=4).isoformat()}
    live = api.fleet(**question).json

    assert [run_stamper(), run_stamper()] == [4, 0]

    wire.reset()
    assert api.fleet(**question).json == live
    assert not any(call.row.startswith("C#") for call in wire.calls)


def test_a_stamp_adds_one_attribute_and_survives_a_flip(api, table, session):
    table.add_cost(3, "full")
    before = table.add_thumb()
    run_stamper()
    (stamped,) = table.rows("F#")
    assert stamped == before | {"turnFacts": stamped["turnFacts"]}
    api.put(-1)
    assert table.rows("F#")[0]["turnFacts"] == stamped["turnFacts"]


def test_a_thumb_withdrawn_during_a_run_does_not_come_back(api, table, session, wire):
    table.add_cost()
    table.add_thumb()
    wire.inject(first(api.delete), "UpdateItem")
    run_stamper()
    (marker,) = table.rows("F#")
    assert (marker["signal"], "turnFacts" in marker) == ("withdrawn", False)


def test_a_thumb_waits_for_its_cost_row_and_for_both_to_settle(api, table, session, clock):
    api.put()
    clock.shift(30 * 60)
    assert run_stamper() == 0
    table.add_cost(at=ago(minutes=1))
    assert run_stamper() == 0
    clock.shift(10 * 60)
    assert run_stamper() == 1


def test_cost_rows_that_come_after_the_stamp_correct_it(api, table):
    table.add_thumb()
    run_stamper()
    for total in (0.1, 0.2):
        table.add_cost(3, "full", cost=0.1)
        assert run_stamper() == 1
        assert api.fleet().json["arms"]["turnClass"][0]["meanCostUsd"] == total


def test_a_stamp_outlives_its_cost_row(api, table):
    cost = table.add_cost()
    table.add_thumb()
    run_stamper()
    table.remove(cost)
    run_stamper()
    assert api.fleet().json["coverage"]["joined"] == 1


def test_writes_are_paced_and_back_off_when_throttled(table, wire, pauses):
    for index in range(3):
        table.add_thumb(index)
    wire.inject(throttled, "UpdateItem", times=4)  # Two calls, each tried twice by the SDK.

    assert run_stamper() == 3

    assert pauses == pytest.approx([1 / 45, 1 / 45, 1, 2, 1.6, 1.28])


def test_a_table_that_keeps_throttling_fails_the_run(table, wire):
    table.add_thumb()
    wire.inject(throttled, "UpdateItem", times=ALWAYS)
    with pytest.raises(TableThrottled):
        run_stamper()


def test_a_run_stops_before_its_time_is_up(table):
    table.add_thumb()
    assert [run_stamper(lambda: 1000), run_stamper()] == [0, 1]


def test_one_users_flood_neither_crowds_out_the_rest_nor_overruns(table, wire):
    for index in range(60):
        table.add_thumb(index, -1, session=f"flood-{index % 2}", at=ago(hours=2))
    for user in "abc":
        table.add_thumb(user=user, session=user, at=ago(hours=3))

    def writes():
        return sum(call.is_write for call in wire.calls)

    assert run_stamper(lambda: 600_000 if writes() < 25 else 60_000) == 25

    assert {row["userId"] for row in table.rows("F#") if "turnFacts" in row} == {*"abc", "user-1"}
    assert run_stamper() == 38


def test_a_session_that_cannot_be_read_fails_the_run_but_only_after_the_others(table, wire):
    for name in "abc":
        table.add_thumb(session=name)
    wire.inject(denied, "Query", "C#")
    with pytest.raises(TableUnavailable):
        run_stamper()
    assert sum("turnFacts" in row for row in table.rows("F#")) == 2


def test_the_kill_switch_stops_stamping(table, wire, monkeypatch):
    table.add_thumb()
    monkeypatch.setenv("RESPONSE_FEEDBACK_ENABLED", "false")
    assert (run_stamper(), wire.calls) == (0, [])
