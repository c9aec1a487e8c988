import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import time_machine

from tests.support.client import Client
from tests.support.rows import ago
from tests.support.wire import (
    ALWAYS,
    denied,
    first,
    lands_then_500,
    reply_lost,
    throttled,
    unreachable,
)

LEGACY = "S#ACTIVE#2026-01-01T00:00:00Z#s1"


@pytest.fixture
def counters_off(host):
    return Client(COST_DIAGNOSTICS_ENABLED="false")


def test_counters_follow_put_replace_and_delete(api, table, session):
    steps = [(api.put, (1, 0)), (api.put, (1, 0)), (lambda: api.put(-1), (0, 1))]
    for click, expected in [*steps, (api.delete, (0, 0)), (api.delete, (0, 0))]:
        click()
        assert table.counts() == expected
    assert table.session() == session | {"thumbsUp": 0, "thumbsDown": 0}


def test_a_click_makes_the_fewest_calls(api, host, session, wire):
    def calls(click):
        wire.reset()
        click()
        return len(wire.calls)

    assert [calls(c) for c in (api.put, api.put, lambda: api.put(-1), api.delete)] == [3, 2, 3, 3]
    assert len(host.seen) == 2  # Once for each of the two functions.


def test_with_the_flag_off_the_session_stays_not_tracked(counters_off, table, session):
    assert counters_off.put().status_code == 200
    counters_off.delete()
    assert table.session() == session


def test_a_thumb_put_while_off_is_withdrawn_without_a_trace(api, counters_off, table, session):
    api.put(message=1)
    assert counters_off.put(1).status_code == 200
    assert counters_off.put(-1).status_code == 200
    api.delete()
    assert table.counts() == (1, 0)


def test_a_thumb_put_while_off_is_counted_by_its_next_click(api, counters_off, table, session):
    assert counters_off.put().status_code == 200
    api.put()
    assert table.counts() == (1, 0)
    api.delete()
    assert table.counts() == (0, 0)


def test_a_counted_thumb_flipped_while_off_gives_back_what_it_added(
    api, counters_off, table, session
):
    api.put(1)
    assert counters_off.put(-1).status_code == 200
    api.delete()
    assert table.counts() == (0, 0)


def test_a_thumb_that_the_host_never_counted_is_not_subtracted(api, table, session):
    table.add_thumb()
    api.delete()
    assert table.counts() is None


def test_a_thumb_that_the_host_counted_is_subtracted(api, table):
    table.add_session(thumbsUp=1, thumbsDown=0)
    table.add_thumb()
    api.put(-1)
    assert table.counts() == (0, 1)


def test_a_withdrawal_that_overtakes_its_put_is_not_lost_or_shown(api, table, session, wire):
    midway = []

    def withdraw():
        api.delete()
        midway.extend([table.counts(), api.profile().json])

    wire.inject(first(withdraw), "UpdateItem", "S#")
    api.put()

    stored, profile = midway
    assert stored == (-1, 0)
    assert (profile["feedback"]["up"], profile["session"]["thumbsUp"]) == (0, 0)
    assert table.counts() == (0, 0)


def test_counters_are_exact_once_concurrent_clicks_settle(api, table, session, wire):
    # On a busy machine the emulator's queue could outlast a call's timeout, and lose its reply.
    wire.inject(lambda call: call.request.context.update(read_timeout=60), times=ALWAYS)

    def click(seed):
        rng = random.Random(seed)
        value, message = rng.choice([1, -1, 0]), rng.randrange(3)
        return (
            api.put(value, message=message) if value else api.delete(message=message)
        ).status_code

    with ThreadPoolExecutor(8) as clients:
        assert set(clients.map(click, range(80))) - {409} == {200, 204}
    values = [row.get("value") for row in table.rows("F#")]
    assert table.counts() == (values.count(1), values.count(-1))


@pytest.mark.parametrize("sort_key", ["S#s1", LEGACY, "SESSION#s1"])
def test_every_form_of_session_row_is_counted_on(api, table, sort_key):
    table.add_session(SK=sort_key)
    api.put()
    assert (table.session()["SK"], table.counts()) == (sort_key, (1, 0))


@pytest.mark.parametrize("moves_to", ["S#s1", "S#ACTIVE#2026-02-02T00:00:00Z#s1"])
def test_the_update_follows_a_row_that_moves(api, table, wire, moves_to):
    table.add_session(SK=LEGACY)
    table.add_session("other", SK="S#ACTIVE#2026-03-03T00:00:00Z#other")
    wire.inject(first(lambda: table.move_session(moves_to)), "UpdateItem", LEGACY)
    api.put()
    assert (table.session()["SK"], table.counts(), table.counts("other")) == (
        moves_to,
        (1, 0),
        None,
    )


def test_a_row_that_vanishes_is_not_recreated(api, table, session, wire, metrics):
    wire.inject(first(lambda: table.remove(session)), "UpdateItem", "S#")
    assert api.put().status_code == 200
    assert table.rows("S") == []
    assert len(metrics("FailedCounterUpdates")) == 1


def test_only_the_callers_row_moves_when_two_users_hold_one_id(api, table):
    for user in ("user-1", "user-2"):
        table.add_session(user=user, SK=LEGACY)
    api.put(user="user-2")
    assert (table.counts(user="user-1"), table.counts(user="user-2")) == (None, (1, 0))


@pytest.mark.parametrize("fault", [throttled, denied])
def test_a_failed_counter_update_never_fails_the_click(api, table, session, wire, metrics, fault):
    wire.inject(fault, "UpdateItem", "S#", times=ALWAYS)
    assert (api.put().status_code, api.delete().status_code) == (200, 204)
    assert len(metrics("FailedCounterUpdates")) == 2


@pytest.mark.parametrize("fault", [reply_lost, lands_then_500, throttled, unreachable])
def test_an_add_is_repeated_only_if_it_surely_did_not_land(api, table, session, wire, fault):
    wire.inject(fault, "UpdateItem", "S#")
    api.put()
    assert table.counts() == (1, 0)


@pytest.mark.parametrize("click", ["put", "delete"])
@pytest.mark.parametrize(
    ("fault", "times", "succeeds"),
    [(reply_lost, 1, True), (lands_then_500, 1, True), (reply_lost, ALWAYS, False)],
)
def test_a_write_whose_reply_is_lost_is_repeated_and_reported(
    api, table, session, wire, metrics, logs, click, fault, times, succeeds
):
    api.put(1)
    wire.inject(fault, row="F#", times=times)

    reply = api.put(-1) if click == "put" else api.delete()

    assert (reply.status_code < 300) == succeeds
    assert [row.get("value") for row in table.rows("F#")] == [-1 if click == "put" else None]
    assert len(metrics("FailedCounterUpdates")) == 1
    assert logs()[0]["session_id"] == "s1"


@pytest.mark.parametrize("fault", [throttled, unreachable])
def test_a_write_that_surely_did_not_land_is_repeated_exactly(
    api, table, session, wire, metrics, fault
):
    wire.inject(fault, row="F#")
    api.put()
    assert (table.counts(), metrics("FailedCounterUpdates")) == ((1, 0), [])


@pytest.mark.parametrize("slow", ["put", "delete"])
def test_a_slow_click_does_not_undo_the_later_one_that_overtook_it(api, table, session, wire, slow):
    with time_machine.travel(ago(seconds=0), tick=False) as clock:
        wire.inject(first(lambda: (clock.shift(0.3), api.put(-1, reason="wrong"))), "GetItem")
        reply = api.put(1) if slow == "put" else api.delete()

    stored = api.thumbs().json["feedback"]["3"]
    assert (stored["value"], stored["reason"], table.counts()) == (-1, "wrong", (0, 1))
    assert reply.json == stored if slow == "put" else reply.status_code == 409
