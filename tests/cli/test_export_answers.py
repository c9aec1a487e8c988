"""`export --all-answers` draws fairly from all that a judge could score, or says why it cannot."""

import csv
import json
from datetime import datetime

import pytest

from response_feedback.recorder import ModelCall, Recorder
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.wire import ALWAYS, unreachable

EXPORT = "export", "--all-answers"


def lines(result):
    assert result.code == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def ids(result):
    return [(line["sessionId"], line["messageId"]) for line in lines(result)]


def record(table, session, model="m", user="user-1", **facts):
    Recorder(table.resource.name, strict=True).record_answer(
        user_id=user, session_id=session, message_id=1, calls=[ModelCall(model, None, 1)], **facts
    )


def test_a_hosts_answers_come_from_the_snapshot_with_their_facts(command, table, snapshot):
    at = ago(days=2).replace(microsecond=123456)
    table.add_cost(1, at=at, cost=0.5, modelInfo={"modelId": "=m"})
    table.add_thumb(1, -1)
    table.add_cost(3, outcome="error")
    table.add_cost(5, at=ago(days=40))
    table.add_cost(1, session="api-converse-1")
    snapshot.make()

    result = command(*EXPORT, "--json")

    (line,) = lines(result)
    assert (line["sessionId"], line["messageId"], line["costUsd"]) == ("s1", 1, 0.5)
    assert (datetime.fromisoformat(line["answeredAt"]), line["answerScores"]) == (at, {})
    assert not {"rater", "value", "userId"} & set(line)
    assert "user-1" not in result.out
    assert "because they failed or were stopped: 1." in result.err
    assert "later ones are not in the snapshot yet" in result.err
    (row,) = csv.DictReader(command(*EXPORT).out.lstrip("\ufeff").splitlines())
    assert (list(row), row["model"]) == (list(line), "'=m")


def test_the_draw_rests_on_the_seed_and_the_ids_alone(command, table, snapshot):
    for number in range(40):
        is_busy = number < 30
        who = {"session": f"s{number}", "user": "busy" if is_busy else f"u{number}"}
        table.add_cost(1, modelInfo={"modelId": "old" if number % 2 else "new"}, **who)
    snapshot.make()
    drawn = ids(command(*EXPORT, "--json", "--sample=20"))

    # One user has three quarters of the answers, and so has about as much of the sample.
    assert 12 <= sum(int(session[1:]) < 30 for session, _ in drawn) <= 18
    assert ids(command(*EXPORT, "--json", "--sample=20", "--seed=x")) != drawn
    for number in range(30, 40):
        table.add_thumb(1, -1, session=f"s{number}", user=f"u{number}")
    snapshot.make()
    everything = ids(command(*EXPORT, "--json", "--sample=5000"))
    assert (everything[:20], len(everything)) == (drawn, 40)
    of_new = [one for one in everything if int(one[0][1:]) % 2 == 0][:5]
    for choice in (["--model=NEW"], ["--dimension=model", "--key=new"]):
        assert ids(command(*EXPORT, "--json", "--sample=5", *choice)) == of_new


def test_an_attempt_that_was_replaced_is_left_out_even_after_the_window(command, table, clock):
    recorder, times = Recorder(table.resource.name, strict=True), []
    for session, model in (("s1", "first"), ("s2", "only"), ("s1", "second")):
        with recorder.answer(user_id="user-1", session_id=session, message_id="a") as answer:
            answer.add(anthropic(), model_id=model, cost_usd=1)
        clock.shift(30)
        times.append(ago(seconds=1).isoformat())

    assert [one["model"] for one in lines(command(*EXPORT, "--json"))] == ["second", "only"]
    earlier = command(*EXPORT, "--json", "--since", ago(hours=1), "--until", times[1])
    assert ids(earlier) == [("s2", "a")]
    assert "because a later answer has their ids: 1." in earlier.err


def test_a_hosts_answers_with_no_snapshot_are_not_passed_off_as_none(command, table, tmp_path):
    table.add_cost(1)
    result = command(*EXPORT, "--output", tmp_path / "sample.csv")
    assert (result.code, list(tmp_path.iterdir())) == (1, [])
    assert "Nothing was exported" in result.err
    assert "`response-feedback snapshot`" in result.err


def test_the_recorders_answers_do_not_stand_in_for_a_missing_snapshot(command, table, tmp_path):
    table.add_cost(1)
    record(table, "s2", answered_at=ago(hours=1))
    result = command(*EXPORT, "--snapshot", tmp_path / "mistyped")
    assert (result.code, result.out) == (1, "")
    assert "No snapshot has been made there yet." in result.err
    assert "only the recorder's answers" in command(*EXPORT).err


def test_a_read_that_fails_gives_no_partial_draw(command, table, wire):
    record(table, "s1", answered_at=ago(hours=1))

    def one_partition_fails(call):
        return unreachable(call) if "ANSWERS#7" in str(call.parameters) else None

    wire.inject(one_partition_fails, "Query", times=ALWAYS)
    result = command(*EXPORT, "--sample=5")
    assert (result.code, result.out) == (1, "")
    assert "could not be read" in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([*EXPORT, "--value=down"], "--value picks among thumbs"),
        ([*EXPORT, "--unjudged"], "--unjudged picks among thumbs"),
        ([*EXPORT, "--user=u"], "not allowed with"),
        ([*EXPORT, "--sample=100001"], "100,000"),
        (["export", "--snapshot=somewhere"], "goes with --all-answers"),
    ],
)
def test_options_that_do_not_go_together_are_refused(command, arguments, cause):
    result = command(*arguments)
    assert (result.code != 0, result.out) == (True, "")
    assert cause in result.err
