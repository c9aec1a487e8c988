"""Findings and decisions with every answer behind them."""

import os

import pytest

from response_feedback.analysis.engine import TookTooLong
from response_feedback.analysis.load.totals import totals_of
from response_feedback.recorder import ModelCall, Recorder
from tests.support.client import Client, a_rollout
from tests.support.reports import arms, thumb_figures
from tests.support.rows import ago

VARIANTS = {"dimension": "variant", "control": "a", "candidate": "b"}


@pytest.fixture
def rollout(table, snapshot):
    """Over ten days. b saves $0.30 on full documents and $0.03 on plain chat, its usual work."""
    os.environ["FEEDBACK_DIMENSIONS"] = "variant=experiment.variant"
    plan = [
        ("a", "full", 0.4, 12),
        ("a", "none", 0.04, 4),
        ("b", "full", 0.1, 4),
        ("b", "none", 0.01, 12),
    ]
    for arm, kind, cost, answers in plan:
        for number in range(answers):
            who = {"user": f"{arm}-{kind}-{number}", "session": f"{arm}-{kind}-{number}"}
            at = ago(days=1 + number % 2 * 10)
            model = {"modelId": f"{('us', 'global')[number % 2]}.{arm}"}
            table.add_cost(
                1, kind, cost=cost, modelInfo=model, experiment={"variant": arm}, at=at, **who
            )
            if number < 3:
                table.add_thumb(1, -1 if number else 1, at=at, **who)
            if arm == "b" and number < 2:
                table.add_signal(1, at=at, **who)


def decision(**query):
    reply = Client().decision(**{"from": f"{ago(days=12):%F}"} | query)
    assert reply.status_code == 200, reply.text
    return reply.json


def test_the_saving_is_like_for_like_on_every_answer_at_the_last_weeks_pace(rollout, snapshot):
    snapshot.make()
    (finding,) = (one for one in snapshot.report()["findings"] if one["dimension"] == "model")
    saved, if_all = 4 * 0.3 + 12 * 0.03, 16 * 0.3 + 16 * 0.03
    saving, a_month = finding["saving"], 30 / 7 / 2  # Half of the answers are in the last week.
    assert saving == decision()["saving"]
    assert (saving["basis"], saving["n"], saving["referenceN"]) == ("allAnswers", 16, 16)
    assert saving["low"] < saving["perAnswerUsd"] == pytest.approx(saved / 16)
    monthly = saving["perMonthUsd"], saving["perMonthIfAllUsd"]
    assert monthly == (round(a_month * saved, 2), round(a_month * if_all, 2))
    assert "or $3.34 a month" in finding["sentence"]


def test_the_findings_and_notes_are_the_same_from_the_snapshot(rollout, snapshot, table):
    snapshot.make()
    table.add_thumb(1, 1, user="b-full-1", session="b-full-1", at=ago(seconds=1))
    live = Client(SNAPSHOT_URL="")
    for query in (
        {"splitAt": f"{ago(days=5):%F}"},
        {"variant": "B", "baseline": "model:a"},
        {"model": "eu.a"},
        {"model": "retired"},
    ):
        report = snapshot.report(**query)
        assert report["snapshot"]["status"] == "ok"
        assert thumb_figures(report) == thumb_figures(live.fleet(**query).json), query


def test_the_history_is_the_same_from_the_snapshot(rollout, snapshot, table):
    table.add_thumb(1, 1, user="b-full-1", session="b-full-1", at=ago(days=11))
    snapshot.make()
    table.add_thumb(1, -1, user="b-full-1", session="b-full-1", at=ago(seconds=1))
    queries = [{}, VARIANTS | {"turnClass": "full"}]
    swept = [decision(**query) for query in queries]
    del os.environ["SNAPSHOT_URL"]
    assert [one["history"] for one in swept] == [decision(**query)["history"] for query in queries]
    assert all(one["difference"] for one in swept)


def test_signs_stand_beside_the_decision_and_an_unplanned_split_is_a_warning(rollout, snapshot):
    snapshot.make()
    planned, unplanned = decision(share="50%"), decision(share="5%", **VARIANTS)
    candidate, control = planned["signs"]["candidate"], planned["signs"]["control"]
    assert (candidate["copyRate"]["value"], control["copyRate"]["value"]) == (0.25, 0)
    assert (candidate["ratedShare"]["value"], candidate["retryRate"]) == (0.375, None)
    assert planned["warnings"] == []
    (warning,) = unplanned["warnings"]
    assert (
        "50.0% of the answers (n=32), where 5.0% of the traffic was planned" in warning["sentence"]
    )


def test_arms_that_are_rated_at_different_rates_are_a_warning(table, snapshot):
    table.add_rated("a", up=12, modelInfo={"modelId": "a"})
    for number in range(12):
        table.add_cost(user=f"quiet-{number}", modelInfo={"modelId": "b"})
    snapshot.make()
    assert "ratedShare" in [one["code"] for one in decision()["warnings"]]


def test_a_snapshot_that_lacks_a_new_dimension_is_not_used_until_it_is_swept_again(table, snapshot):
    table.add_rated("a", up=2, build="7")
    snapshot.make()
    os.environ["FEEDBACK_DIMENSIONS"] = "build"
    report = snapshot.report()
    assert (report["snapshot"]["status"], report["traffic"]) == ("partial", None)
    assert arms(report, "build")["7"]["n"] == 2

    snapshot.run_function()

    assert arms(snapshot.report(), "build")["7"]["traffic"]["answers"] == 2


def test_recorded_failures_and_fallbacks_reach_the_command(table, snapshot, command):
    recorder = Recorder(table.resource.name)
    for number in range(30):
        for model, calls, outcome in (
            ("a", [ModelCall("b", None, 0.01)] * (number % 2) + [ModelCall("a", None, 0.05)], None),
            ("b", [ModelCall("b", None, 0.01)], "error" if number % 6 else None),
        ):
            who = {"user_id": f"{model}{number}", "session_id": f"{model}{number}", "message_id": 1}
            recorder.record_answer(**who, calls=calls, outcome=outcome, duration_ms=1200)
    snapshot.make()

    done = command(
        "decide", "--verbose", *(f"--{name}={value}" for name, value in a_rollout().items())
    )

    printed = " ".join(done.out.split())
    assert (done.code, printed.startswith('Roll back "b". It breached a guardrail')) == (3, True)
    assert "Failed breached 83.3% (n=30) 0.0% (n=30) +83.3" in printed
    assert "Median time 1,200 ms (n=30)" in printed
    assert "Some answers used several models: 0 of 30 against 15 of 30." in printed


def test_with_no_time_to_sum_the_answers_the_thumbs_still_count_and_nothing_is_kept(
    rollout, snapshot, monkeypatch
):
    def too_slow(relation, *rest):
        if relation.has_answers:
            raise TookTooLong
        return totals_of(relation, *rest)

    snapshot.make()
    thumbs = {"up": 4, "down": 8, "thumbs": 12}
    monkeypatch.setattr("response_feedback.analysis.load.window.totals_of", too_slow)
    report, decided = snapshot.report(), decision()
    assert (report["totals"], report["traffic"]) == (thumbs, None)
    assert "took too long" in report["completeness"]["answers"]["unread"]
    assert {one["status"] for one in decided["guardrails"]} == {"notRead"}
    assert (decided["decision"], decided["saving"]["basis"]) == ("wait", "ratedAnswers")


def test_a_fallback_between_a_hosts_cost_rows_is_a_warning(table, snapshot):
    for name, models in {"fell-back": "ba", "dear": "aa", "cheap": "bb", "cheap-too": "bb"}.items():
        each = [{"modelInfo": {"modelId": model}} for model in models]
        table.add_turn(1, 0.01, 0.05, each=each, user=name, session=name)
    snapshot.make()
    (warning,) = (one for one in decision()["warnings"] if one["code"] == "mixedModels")
    assert "0 of 2 against 1 of 2" in warning["sentence"]
