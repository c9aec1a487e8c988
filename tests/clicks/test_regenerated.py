"""Down, regenerate in place, up: each attempt keeps its own thumb, wherever thumbs are counted."""

import json
import os
from datetime import timedelta

import pytest

from response_feedback.recorder import Recorder
from response_feedback.table.feedback_codec import MOST_CLICKS_KEPT
from tests.snapshot.app import App
from tests.support.client import Client
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.stamper import run_scheduled, run_stamper
from tests.support.wire import reply_lost

BOTH = [(1, None, "second"), (-1, "wrong", "first")]


@pytest.fixture
def attempt(table):
    recorder = Recorder(table.resource.name, strict=True)

    def answer(model, usd=0.25):
        with recorder.answer(user_id="user-1", session_id="s1", message_id=3) as block:
            block.add(anthropic(), model_id=model, cost_usd=usd)

    return answer


@pytest.fixture
def rated_twice(api, attempt):
    attempt("first")
    api.put(-1)
    api.put(-1, reason="wrong")
    attempt("second")
    api.put(1)


def listed(api, **query):
    thumbs = api.answers(**query).json["thumbs"]
    return [(thumb["value"], thumb["reason"], thumb["model"]) for thumb in thumbs]


def by_model(report):
    return {arm["key"]: (arm["up"], arm["down"]) for arm in report["arms"]["model"] if arm["n"]}


def on(day):
    return {"from": f"{day:%F}", "to": f"{day:%F}"}


@pytest.mark.parametrize("is_confined", ["false", "true"])
def test_each_attempt_keeps_its_thumb_with_no_further_call(host, attempt, table, wire, is_confined):
    api = Client(CONFINE_ATTRIBUTES=is_confined)
    attempt("first")
    api.put(-1, reason="wrong")
    attempt("second")
    wire.reset()
    api.put(1)

    assert wire.operations() == ["GetItem", "UpdateItem", "UpdateItem"]
    assert listed(api) == BOTH
    report = api.fleet().json
    assert (by_model(report), report["reasons"]) == (
        {"first": (0, 1), "second": (1, 0)},
        {"wrong": 1},
    )


def test_the_chat_and_the_counters_have_the_last_thumb_and_the_profile_has_both(
    api, rated_twice, table, command
):
    assert (api.thumbs().json["feedback"]["3"]["value"], table.counts()) == (1, (1, 0))
    assert command("reconcile", "--apply", "--settle=0").code == 0
    assert table.counts() == (1, 0)
    feedback = api.profile().json["feedback"]
    assert (feedback["up"], feedback["down"], feedback["reasons"]) == (1, 1, {"wrong": 1})


def test_a_stamp_holds_both_attempts_until_the_next_click(api, rated_twice, attempt, clock, wire):
    clock.shift(timedelta(minutes=20))
    assert [run_stamper(), run_stamper()] == [1, 0]
    wire.reset()
    assert listed(api) == BOTH
    # The base table is read for scores. No cost row is, which would take the session index.
    assert {query.get("IndexName") for query in wire.made("Query")} == {"UserTimestampIndex", None}

    attempt("third")
    api.put(-1)
    assert listed(api) == [(-1, None, "third"), *BOTH]


def test_lists_filter_page_sample_and_export_each_thumb_by_itself(api, rated_twice, command):
    assert listed(api, value="-1") == listed(api, model="first") == BOTH[1:]
    assert listed(api, dimension="model", key="second") == BOTH[:1]
    token = api.answers(limit=1).json["nextToken"]
    assert listed(api, limit=1, next_token=token) == BOTH[1:]
    assert {listed(api, sample=1, seed=seed)[0] for seed in "abcd"} == set(BOTH)
    lines = map(json.loads, command("export", "--format=jsonl").out.splitlines())
    assert [(line["value"], line["reason"], line["model"]) for line in lines] == BOTH


def test_a_persons_export_gives_each_click_its_own_attempt_despite_an_older_stamp(
    api, attempt, clock, command
):
    attempt("first")
    api.put(-1)
    clock.shift(timedelta(minutes=20))
    assert run_stamper() == 1
    attempt("second")
    api.put(1)

    lines = map(json.loads, command("export", "--user=user-1", "--format=jsonl").out.splitlines())
    clicks = [(one["kind"], one["value"], one["model"]) for one in lines if one["value"]]
    assert clicks == [("thumb", 1, "second"), ("earlierThumb", -1, "first")]


def test_more_flips_than_a_row_keeps_lose_no_attempts_last_thumb(api, rated_twice, attempt, table):
    for value in (-1, 1) * (MOST_CLICKS_KEPT // 2):
        api.put(value)
    assert listed(api) == BOTH
    assert len(table.rows("F#")[0]["firstClicks"]) == MOST_CLICKS_KEPT

    attempt("third")
    api.put(-1)
    assert listed(api) == [(-1, None, "third"), *BOTH]


def test_a_flip_on_the_hosts_answer_is_one_thumb_even_if_its_index_was_reused(api, table, clock):
    table.add_session()
    table.add_cost(3, modelInfo={"modelId": "first"})
    api.put(-1)
    api.put(1)
    assert listed(api) == [(1, None, "first")]

    clock.shift(timedelta(days=2))
    table.add_cost(3, at=ago(), modelInfo={"modelId": "second"})
    api.put(-1)
    assert listed(api) == [(-1, None, "second")]


def test_a_put_that_is_repeated_counts_once(api, attempt, wire):
    for value, reason, model in reversed(BOTH):
        attempt(model)
        wire.inject(reply_lost, "UpdateItem", "F#")
        assert api.put(value, reason=reason).status_code == 200
    assert listed(api) == BOTH


def test_a_thumb_from_a_writer_that_keeps_no_clicks_survives_the_put(api, attempt, table):
    attempt("first")
    table.add_thumb(3, -1, reason="wrong", at=ago())
    attempt("second")
    api.put(1)
    assert listed(api) == BOTH


def test_a_put_from_a_writer_that_keeps_no_clicks_leaves_the_earlier_thumb(api, attempt, table):
    attempt("first")
    api.put(-1, reason="wrong")
    (ours,) = table.rows("F#")
    attempt("second")
    table.add_thumb(3, 1, at=ago(), firstClicks=ours["firstClicks"])
    assert listed(api) == BOTH


def test_a_rejected_attempt_keeps_its_retry_and_what_that_cost(api, attempt):
    attempt("first", usd=0.5)
    api.put(-1, retryMessageId=4)
    api.put(-1, reason="wrong")
    attempt("second")
    api.put(1)
    feedback = api.profile().json["feedback"]
    assert (feedback["retried"], feedback["reworkUsd"]) == (1, 0.5)


def test_each_thumb_counts_on_the_day_of_its_own_click(api, attempt, snapshot, clock):
    days = []
    for value, reason, model in reversed(BOTH):
        clock.shift(timedelta(days=3))
        attempt(model)
        api.put(value, reason=reason)
        days.append(ago())
    clock.shift(timedelta(hours=2))
    expected = [{"first": (0, 1)}, {"second": (1, 0)}]

    assert [listed(api, **on(day)) for day in days] == [BOTH[1:], BOTH[:1]]
    assert [by_model(snapshot.report(**on(day))) for day in days] == expected
    snapshot.make()
    assert [by_model(snapshot.report(**on(day))) for day in days] == expected


def test_a_command_finds_a_thumb_however_much_later_the_next_attempt_was_rated(
    api, attempt, clock, command
):
    attempt("first")
    api.put(-1)
    window = [f"--{name}={day}" for name, day in on(ago()).items()]
    clock.shift(timedelta(days=40))
    attempt("second")
    api.put(1)
    assert by_model(command("report", "--json", *window).json()) == {"first": (0, 1)}


@pytest.mark.parametrize("down_is_in", ["the recent file", "a segment"])
def test_both_count_once_on_their_way_into_the_snapshot(table, snapshot, clock, api, down_is_in):
    snapshot.make()
    app = App(table, snapshot, clock)

    def counted():
        report = snapshot.report()
        return by_model(report), report["traffic"]["ratedShare"]["value"]

    app.answer(model="first")
    api.put(-1)
    app.wait(minutes=10)
    {"the recent file": app.settle, "a segment": snapshot.make}[down_is_in]()
    app.answer(model="second")
    api.put(1)

    # The second refresh keeps in the file a down that is older than the sweep.
    for step in (app.refresh, app.settle, app.refresh, snapshot.make):
        step()
        assert counted() == ({"first": (0, 1), "second": (1, 0)}, 1)


def test_a_rollout_sees_the_downs_of_users_who_regenerate_and_rate_again(token_api, table, command):
    os.environ["FEEDBACK_ARM_MINIMUM_N"] = "5"
    command("rollout", "start", "trial", "--stages", "50%")
    recorder, downs_in_ten = Recorder(table.resource.name, strict=True), {"old": 2, "new": 3}
    given = {"old": 0, "new": 0}

    def rate_an_attempt(user):
        with recorder.answer(user_id=user, session_id=user, message_id=3) as block:
            model = block.choose("trial", control="old", candidate="new")
            block.add(anthropic(), model_id=model, cost_usd=0.25)
        is_down = given[model] in (0, 3, 6)[: downs_in_ten[model]]
        if given[model] < 10:
            given[model] += 1
            token_api.put(-1 if is_down else 1, user=user, session=user)
        return is_down

    for user in (f"user-{number}" for number in range(1000)):
        if rate_an_attempt(user):
            rate_an_attempt(user)
        if min(given.values()) == 10:
            break

    run_scheduled("step_rollouts")
    decision = command("rollout", "status", "trial", "--json").json()["decision"]
    sides = decision["ofCandidate"], decision["ofControl"]
    assert [(side["downRate"], side["n"]) for side in sides] == [(0.3, 10), (0.2, 10)]
