"""A withdrawal keeps out the puts before it, and takes back only the thumb that its user sees."""

import json
from datetime import timedelta
from unittest.mock import ANY

import pytest

from response_feedback.recorder import Recorder
from tests.clicks.test_regenerated import by_model, listed
from tests.clicks.test_thumbs import clicked
from tests.support.client import Client
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.stamper import run_stamper
from tests.support.tokens import TokenClient
from tests.support.wire import ALWAYS, denied, first

NO_THUMBS = {"feedback": {}}
FIRST_DOWN = [(-1, "wrong", "first")]


@pytest.mark.parametrize("is_confined", ["false", "true"])
def test_a_put_that_arrives_after_its_own_withdrawal_is_refused(host, table, session, is_confined):
    api = Client(CONFINE_ATTRIBUTES=is_confined)
    assert api.delete(headers=clicked(seconds=2)).status_code == 204
    assert api.put(-1, headers=clicked(seconds=3)).status_code == 409
    assert (api.thumbs().json, table.counts()) == (NO_THUMBS, None)

    assert api.put(1, headers=clicked(seconds=1)).status_code == 200
    assert (api.fleet().json["totals"]["up"], table.counts()) == (1, (1, 0))
    assert table.rows("F#")[0]["ttl"] > ago(days=-364).timestamp()


def test_the_marker_is_in_no_index_holds_nothing_of_the_thumb_and_expires(api, table, session):
    table.add_thumb(3, -1, evaluation={"reason": "wrong"}, evaluatedAt="x", turnFacts={})
    api.put(-1, reason="wrong", retryMessageId=4)
    api.delete()

    (row,) = table.rows("F#")
    key = {"PK": "USER#user-1", "SK": "F#s1#3"}
    assert row == key | {"signal": "withdrawn", "requestedAt": ANY, "ttl": ANY}
    assert int(row["ttl"]) == pytest.approx(row["requestedAt"] // 1000 + 300, abs=60)
    assert "retryMessageId" not in api.put(-1).json


def test_no_reader_counts_the_marker_or_takes_it_for_a_broken_row(
    api, table, session, command, snapshot, logs
):
    api.put(-1)
    api.delete()

    snapshot.make()
    assert api.thumbs().json == NO_THUMBS
    assert snapshot.report()["totals"]["thumbs"] == api.profile().json["feedback"]["down"] == 0
    before = table.rows()
    assert command("reconcile", "--apply", "--settle=0").code == 0
    assert command("backfill", "--apply").code == 0
    assert table.rows() == before
    assert "Skipped" not in str(logs())


def test_a_persons_export_names_the_marker_and_their_erasure_reaches_it(
    api, table, session, command
):
    api.put(-1)
    api.delete()
    (line,) = map(json.loads, command("export", "--user=user-1", "--format=jsonl").out.splitlines())
    assert (line["kind"], line["messageId"], line["value"]) == ("withdrawal", 3, None)
    assert command("erase", "--user=user-1", "--apply").code == 0
    assert (table.rows("F#"), table.counts()) == ([], (0, 0))


def test_a_marker_makes_no_room_in_a_full_session(api, table):
    table.add_session(messageCount=0, thumbsUp=100, thumbsDown=0)
    api.delete(headers=clicked(seconds=1))
    assert api.put().status_code == 422


@pytest.fixture
def attempt(table):
    recorder = Recorder(table.resource.name, strict=True)

    def answer(model):
        with recorder.answer(user_id="user-1", session_id="s1", message_id=3) as block:
            block.add(anthropic(), model_id=model, cost_usd=0.25)

    return answer


@pytest.fixture
def regenerated(token_api, attempt):
    attempt("first")
    token_api.put(1)
    token_api.put(-1, reason="wrong")
    attempt("second")


@pytest.mark.parametrize(("is_confined", "value"), [("false", 1), ("true", -1)])
def test_an_earlier_attempt_keeps_its_thumb_however_often_the_next_is_withdrawn(
    issuer, regenerated, table, wire, is_confined, value
):
    api = TokenClient(issuer, CONFINE_ATTRIBUTES=is_confined)
    api.put(value)
    for _ in range(2):
        assert api.delete().status_code == 204
        assert (listed(api), api.thumbs().json, table.counts()) == (FIRST_DOWN, NO_THUMBS, (0, 1))

    wire.inject(first(api.delete), "GetItem")
    api.put(1)
    assert listed(api) == FIRST_DOWN
    api.put(1)
    assert (listed(api), table.counts()) == ([(1, None, "second"), *FIRST_DOWN], (1, 0))


def test_every_earlier_attempt_stays_in_the_stamp_and_the_snapshot(
    token_api, regenerated, attempt, clock, snapshot
):
    token_api.put(1)
    attempt("third")
    token_api.put(-1)
    clock.shift(timedelta(minutes=20))
    assert run_stamper() == 1
    token_api.delete()

    assert run_stamper() == 1
    assert listed(token_api) == [(1, None, "second"), *FIRST_DOWN]
    snapshot.make()
    assert by_model(snapshot.report()) == {"first": (0, 1), "second": (1, 0)}


def test_a_withdrawal_while_the_counters_are_off_leaves_them_repairable(
    issuer, token_api, regenerated, table
):
    token_api.put(1)
    TokenClient(issuer, COST_DIAGNOSTICS_ENABLED="false").delete()
    token_api.put(-1)
    assert table.counts() == (0, 1)


def test_a_withdrawal_that_cannot_tell_the_attempts_apart_changes_nothing(
    token_api, regenerated, table, wire
):
    token_api.put(1)
    before = table.rows("F#")
    wire.inject(denied, "Query", times=ALWAYS)
    assert (token_api.delete().status_code, table.rows("F#")) == (503, before)


def test_changes_of_mind_about_one_attempt_all_go_for_one_more_call(token_api, attempt, wire):
    attempt("first")
    token_api.put(-1)
    token_api.put(1)
    wire.reset()
    token_api.delete()
    assert wire.operations() == ["GetItem", "Query", "UpdateItem", "UpdateItem"]
    assert listed(token_api) == []
