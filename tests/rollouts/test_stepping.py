"""The step as it is deployed, and the commands, on the emulator."""

import os
from contextlib import suppress
from datetime import timedelta

import pytest
import time_machine

from response_feedback.errors import Unavailable
from response_feedback.recorder import Recorder
from response_feedback_cli.demo.host_rows import thumb_row, write_rows
from tests.support import wire as faults
from tests.support.responses import anthropic
from tests.support.rollouts import NAME
from tests.support.rows import ago
from tests.support.stamper import run_scheduled, run_stamper

FOLLOWED = "--dimension", "model", "--control", "large", "--candidate", "small"


def step():
    return run_scheduled("step_rollouts")


def status(rollout, name=NAME):
    return rollout("status", "--json", name=name).json()


def answers_seen(rollout, name=NAME):
    stage = status(rollout, name)["stageTraffic"]
    return stage["candidate"]["answers"] + stage["control"]["answers"]


def rows_from_the_index(wire):
    read = []
    wire.on_landed = lambda call, page: read.extend(
        page.get("Items", []) if "IndexName" in call.parameters else []
    )
    return read


def test_a_failing_candidate_is_rolled_back_with_one_message_and_no_sweep(rollout, table, topic):
    os.environ["FEEDBACK_CONSOLE_URL"] = "https://chat.example.com/console"
    assert "Nobody would be told" not in rollout("start", "--stages", "50%").out
    recorder = Recorder(table.resource.name, strict=True)
    for user in range(70):
        ids = {"user_id": f"u{user}", "session_id": user, "message_id": 1}
        with suppress(ZeroDivisionError), recorder.answer(**ids) as answer:
            answer.add(answer.choose(NAME, control=anthropic, candidate=lambda: 1 / 0)())
    assert rollout("status").code == 4
    assert [step()["changed"], step()["changed"]] == [1, 0]
    (message,) = topic.messages
    assert "was rolled back" in message
    assert "100.0% of its answers failed" in message
    assert message.endswith("https://chat.example.com/console#/rollouts?name=cheaper-model")
    assert rollout("status").code == 3
    last = status(rollout)["history"][-1]
    assert (last["through"], last["reason"]) == ("step", "guardrail")
    assert "u1" not in str(table.state.scan()["Items"])


def test_a_kept_one_shows_what_it_has_saved_with_or_without_a_snapshot(
    begin, rollout, command, table, traffic, topic, clock, tmp_path
):
    begin(stages="50%", margin="45")
    for _ in range(7):
        rows = traffic(36)
        write_rows(
            table.resource,
            (thumb_row(r["userId"], r["sessionId"], 1, 1, ago(days=0)) for r in rows[:13]),
        )
        clock.shift(timedelta(minutes=30))
        run_stamper()
        clock.shift(timedelta(hours=23.5))
    step()
    kept = rollout("status", "--json")
    in_trial = kept.json()["stageTraffic"]["candidate"]["answers"]
    assert (kept.code, kept.json()["saved"]["answers"]) == (0, in_trial)
    assert "saves $0.0200 an answer" in topic.messages[0]

    marks = [row["modelInfo"]["recorded"]["rollouts"][NAME] for row in traffic(30)]
    given = in_trial + sum(mark.endswith("candidate") for mark in marks)
    step()
    shown = status(rollout)
    assert (shown["decision"]["decision"], shown["share"]) == ("keep", 0.9)
    assert shown["holdout"]["decision"]["signs"]["candidate"]["answers"] == given - in_trial

    rollout("start", "--force")
    assert command("snapshot", "--to", tmp_path).code == 0
    listed = rollout("list", "--json", "--snapshot", tmp_path).json()
    assert listed["rollouts"][0]["earlierRuns"][0]["saved"]["answers"] == given
    assert listed["savedUsd"] == listed["savedLatelyUsd"] == pytest.approx(0.02 * given)

    for days, lately in ((29.5, given - in_trial), (1, 0)):
        clock.shift(timedelta(days=days))
        listed = rollout("list", "--json").json()
        assert listed["savedUsd"] == pytest.approx(0.02 * given)
        assert listed["savedLatelyUsd"] == pytest.approx(0.02 * lately)


def test_answers_in_the_snapshot_and_in_the_index_count_once(
    begin, rollout, command, traffic, clock, tmp_path, wire
):
    begin()
    traffic(10)
    clock.shift(timedelta(hours=3))
    traffic(7)
    command("snapshot", "--to", tmp_path)
    traffic(5)
    read = rows_from_the_index(wire)
    assert rollout("check", "--snapshot", tmp_path).code == 0
    assert (answers_seen(rollout), len(read)) == (22, 12)


def test_a_scheduled_step_reads_from_the_table_only_what_is_new(
    begin, rollout, traffic, snapshot, clock, wire
):
    begin()
    snapshot.run_function()
    for _ in range(3):
        clock.shift(timedelta(hours=1))
        traffic(10)
    clock.shift(timedelta(minutes=15))
    snapshot.run_function()
    traffic(4)
    read = rows_from_the_index(wire)
    step()
    assert (len(read), answers_seen(rollout)) == (4, 34)


def test_a_quiet_rollout_that_fails_is_rolled_back_beside_two_busy_ones(begin, rollout, traffic):
    for name in ("quiet", "one", "two"):
        begin(name, stages="50%")
    traffic(65, failing=True, names=["quiet", "one"])
    traffic(150, names=["one", "two"])
    step()
    assert (status(rollout, "quiet")["state"], answers_seen(rollout, "quiet")) == ("rolledBack", 65)


def test_an_app_that_is_not_yet_upgraded_loses_no_answer_and_is_seen_at_once(
    begin, rollout, table, traffic, snapshot, clock
):
    def as_0_3_0_keys_them(rows):
        for row in rows:
            table.add(row | {"GSI1PK": f"ROLLOUT#{NAME}#1#5", "GSI1SK": row["timestamp"]})

    begin()
    seen = []
    for hours in (0, 3, 25):
        clock.shift(timedelta(hours=hours))
        snapshot.run_function()
        as_0_3_0_keys_them(traffic(5))
        traffic(2)
        step()
        seen.append(answers_seen(rollout))
    assert seen == [7, 14, 21]


def test_an_answer_in_two_rollouts_counts_in_both(begin, rollout, traffic):
    for name in ("one", "two"):
        begin(name)
    traffic(9, names=["one"])
    traffic(5, names=["one", "two"])
    rollout("check")
    assert [answers_seen(rollout, name) for name in ("one", "two")] == [14, 5]


def test_an_idle_deployment_pays_one_read(begin, rollout, topic, wire):
    for name, action in (("a", "keep"), ("b", "roll-back"), ("c", "pause")):
        begin(name)
        rollout(action, name=name)
    step()
    wire.reset()
    step()
    assert wire.operations() == ["Query"]


def test_a_failed_send_fails_the_step_and_is_tried_again(begin, rollout, traffic, topic):
    begin(stages="50%")
    traffic(70, failing=True)
    topic.is_down = True
    with pytest.raises(Unavailable, match="The topic refused a message"):
        step()
    assert (rollout("status").code, status(rollout)["unsentMessages"]) == (3, 1)
    rollout("start")  # A new run does not lose it.
    topic.is_down = False
    step()
    step()
    assert [message.split(".")[0] for message in topic.messages] == [
        "cheaper-model was rolled back"
    ]


def test_a_command_with_no_topic_leaves_its_messages_to_the_step(rollout, topic):
    arn = os.environ.pop("FEEDBACK_TOPIC_ARN")
    assert "Nobody would be told" in rollout("start").out
    for action in ("pause", "pause", "resume"):
        assert "The next scheduled step sends" in rollout(action).out
    os.environ["FEEDBACK_TOPIC_ARN"] = arn
    step()
    assert [message.split(".")[0] for message in topic.messages] == [
        "cheaper-model was paused",
        "cheaper-model was resumed",
    ]
    del os.environ["FEEDBACK_TOPIC_ARN"]
    assert "Nobody would be told" not in rollout("start", name="another").out


def test_a_read_that_fails_advances_nothing_and_fails_the_step(
    begin, rollout, traffic, wire, clock
):
    begin(stages="50%,75%", hold="1h")
    traffic(260)
    clock.shift(timedelta(minutes=90))

    def one_shard_fails(call):
        return faults.denied(call) if "ANSWERS#5" in str(call.parameters) else None

    wire.inject(one_shard_fails, "Query", times=faults.ALWAYS)
    with pytest.raises(Unavailable, match=r"could not be read\. The table refused Query"):
        step()
    assert (status(rollout)["share"], status(rollout)["outlook"]["code"]) == (0.5, "notRead")
    wire.reset()
    step()
    assert status(rollout)["share"] == 0.75


def test_followed_arms_get_the_decision_that_decide_gives_and_raise_the_alarm_for_an_hour(
    rollout, command, table, topic, clock, tmp_path
):
    since = "--from", f"{ago(days=3):%F}"
    for user in range(60):
        model, outcome = ("small", "error") if user % 2 else ("large", "completed")
        table.add_cost(user=f"u{user}", modelInfo={"modelId": model}, outcome=outcome, cost=0.1)
    assert "Only a snapshot can find" in rollout("start", *FOLLOWED, *since).out
    command("snapshot", "--to", tmp_path)
    os.environ["SNAPSHOT_URL"] = str(tmp_path)
    with time_machine.travel(ago(seconds=0), tick=False):
        rollout("check")
        limits = "--max-duration", "1.5x", "--max-cost", "1.2x"
        decided = command("decide", "--json", *FOLLOWED, *since, *limits).json()
        # That nobody has rated either side is no cause for a rollout's warning.
        assert {one["code"] for one in decided["warnings"]} == {"unknownArm"}
        assert status(rollout)["decision"] == decided | {"warnings": []}
    assert status(rollout)["stateLabel"] == "should be rolled back"
    assert 'cannot act. Give everyone "large" yourself.' in topic.messages[0]
    assert rollout("check", "--json").json()["failedRollouts"] == [NAME]
    clock.shift(timedelta(minutes=61))
    assert rollout("check", "--json").json()["failedRollouts"] == []


def test_only_a_followed_rollout_raises_the_alarm(rollout, monkeypatch):
    counted = []
    monkeypatch.setattr(
        "response_feedback.observability.count", lambda *given: counted.append(given)
    )
    for name, terms in (("ours", ()), ("theirs", FOLLOWED)):
        rollout("start", *terms, name=name)
        rollout("roll-back", name=name)
        step()
    assert counted == [("FailedRollouts", 0), ("FailedRollouts", 1)]


def test_followed_arms_are_not_judged_without_their_snapshot(rollout, command, table, tmp_path):
    table.add_cost()
    rollout("start", *FOLLOWED, "--from", f"{ago(days=3):%F}")
    command("snapshot", "--to", tmp_path)
    for segment in (tmp_path / "turns").iterdir():
        segment.write_bytes(b"harmed")
    result = rollout("check", "--snapshot", tmp_path)
    assert (result.code, status(rollout)["outlook"]["code"]) == (1, "unread")


def test_a_misspelt_arm_is_named_at_the_start_and_told_after_a_day(rollout, table, topic, clock):
    table.add_rated("large", up=2, down=1, modelInfo={"modelId": "large"})
    assert '"small" has no thumbs. Known in this window: large.' in rollout("start", *FOLLOWED).out
    for hours, messages in ((23, 0), (1, 1), (1, 1)):
        clock.shift(timedelta(hours=hours))
        step()
        assert len(topic.messages) == messages
    assert "Check the spelling" in topic.messages[0]


def test_a_running_name_cannot_be_started_again_and_an_ended_one_can(rollout):
    rollout("start", "--margin", "3")
    refused = rollout("start", name="CHEAPER-model")
    assert (refused.code, "already running" in refused.err) == (1, True)
    rollout("keep")
    assert "--force" in rollout("start").err
    assert "Now 90% of users get control again" in rollout("start", "--force").out
    assert (status(rollout)["run"], status(rollout)["terms"]["marginPoints"]) == (2, 5)


def test_a_roll_back_by_hand_needs_only_the_state_table(begin, rollout, table):
    begin()
    state = os.environ.pop("FEEDBACK_STATE_TABLE")
    del os.environ["DYNAMODB_SESSIONS_METADATA_TABLE_NAME"]
    assert "Give --state-table" in rollout("roll-back").err
    assert "The state table refused" in rollout("roll-back", "--state-table", "misspelt").err
    assert rollout("roll-back", "--state-table", state).code == 0


def test_doctor_sees_a_rollout_that_no_step_looks_at(begin, command, clock):
    begin()
    clock.shift(timedelta(hours=2))
    assert "no step has looked at it" in command("doctor").out
    step()
    assert "no step has looked at it" not in command("doctor").out


def test_plan_needs_no_state_table_and_start_prints_the_same(rollout, table):
    table.add_rated("usual", up=48, down=12, at=ago(days=2))
    state = os.environ.pop("FEEDBACK_STATE_TABLE")
    planned = rollout("plan", "--margin", "20", "--json").json()
    assert (planned["basis"]["thumbs"], planned["days"] >= 7) == (60, True)
    assert rollout("plan", "--days", "21", "--json").json()["fitDays"] == 21
    assert planned["sentence"] in rollout("start", "--margin", "20", "--state-table", state).out


def test_status_exits_4_when_it_ended_undecided(begin, rollout, clock):
    begin(maxDays="1")
    clock.shift(timedelta(days=1))
    rollout("check")
    assert (status(rollout)["state"], rollout("status").code) == ("undecided", 4)
