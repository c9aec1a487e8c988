import asyncio
import os
import threading
import time
from types import SimpleNamespace

import pytest

from response_feedback.recorder import InvalidInput, Recorder
from response_feedback.recording import choosing
from tests.support import wire as faults
from tests.support.rollouts import NAME, started

LARGE, SMALL = object(), object()
USERS = [f"user-{number}" for number in range(4000)]


@pytest.fixture
def elapsed(monkeypatch):
    """Seconds that the cache believes to have passed."""
    clock = SimpleNamespace(seconds=0)
    clock.monotonic = lambda: time.monotonic() + clock.seconds
    monkeypatch.setattr(choosing, "time", clock)
    return clock


@pytest.fixture
def recorder(table):
    return Recorder(table.resource.name)


def chosen(recorder, user="user-1", name=NAME):
    """Outside a block, so that nothing is written."""
    answer = recorder.answer(user_id=user, session_id="s1", message_id=3)
    return answer.choose(name, control=LARGE, candidate=SMALL)


def recorded(recorder, table, *names):
    with recorder.answer(user_id="user-1", session_id="s1", message_id=3) as answer:
        values = [answer.choose(name, control=LARGE, candidate=SMALL) for name in names]
    (row,) = (one for one in table.rows() if one["SK"].startswith("C#"))
    return values, row["modelInfo"]["recorded"].get("rollouts")


def candidates(run):
    return {user for user in USERS if run.mark_for(user).arm == "candidate"}


def test_raising_the_share_only_moves_people_to_the_candidate():
    run = started()
    first, second = candidates(run), candidates(run.advanced("byHand", "command", run.started_at))
    assert first < second
    assert (len(first), len(second)) == pytest.approx((400, 1000), rel=0.1)


def test_the_hash_is_the_same_in_every_process_and_release():
    assert sorted(candidates(started()) & set(USERS[:40])) == ["user-23", "user-34", "user-6"]


def test_runs_are_independent(rollout, store):
    for name in ("one", "two"):
        rollout("start", "--stages", "50%", name=name)
    one, two = (candidates(store.get(name).run) for name in ("one", "two"))
    rollout("roll-back", name="one")
    rollout("start", "--stages", "50%", name="one")
    again = candidates(store.get("one").run)
    assert (len(one & two), len(one & again)) == pytest.approx((1000, 1000), rel=0.2)


@pytest.mark.parametrize(
    ("action", "value", "marks"),
    [("pause", LARGE, None), ("roll-back", LARGE, None), ("keep", SMALL, {NAME: "1.2.kept"})],
)
def test_outside_a_trial_an_answer_is_in_neither_arm(
    rollout, recorder, table, action, value, marks
):
    rollout("start", "--stages", "90%")
    rollout(action)
    assert recorded(recorder, table, NAME, "unknown") == ([value, LARGE], marks)


def test_an_answer_carries_the_arm_that_it_got_and_so_does_its_thumb(
    rollout, recorder, table, token_api
):
    rollout("start", "--stages", "50%")
    (value, again), marks = recorded(recorder, table, NAME, " Cheaper-Model ")
    assert value is again
    assert marks == {NAME: f"1.1.{'candidate' if value is SMALL else 'control'}"}
    token_api.put()
    assert token_api.answers().json["thumbs"][0]["rollouts"] == marks


def test_state_is_read_once_in_30_seconds(rollout, recorder, wire, elapsed):
    rollout("start")
    rollout("keep")
    assert chosen(recorder) is SMALL
    rollout("roll-back")
    wire.reset()
    elapsed.seconds = 25
    assert (chosen(recorder), chosen(recorder, name="unknown"), wire.calls) == (SMALL, LARGE, [])
    elapsed.seconds = 30
    assert (chosen(recorder), wire.operations()) == (LARGE, ["Query"])


def test_a_failing_table_leaves_the_last_state_for_ten_minutes(rollout, recorder, wire, elapsed):
    rollout("start")
    rollout("keep")
    chosen(recorder)
    wire.reset()
    wire.inject(faults.denied, times=faults.ALWAYS)
    elapsed.seconds = 590
    assert (chosen(recorder), chosen(recorder), len(wire.calls)) == (SMALL, SMALL, 1)
    elapsed.seconds = 601
    assert chosen(recorder) is LARGE


def test_a_hung_table_is_waited_for_once_and_its_late_answer_is_used(
    rollout, recorder, wire, monkeypatch
):
    rollout("start")
    rollout("keep")
    released, waits, wait = threading.Event(), [], choosing.wait
    monkeypatch.setattr(
        choosing, "wait", lambda on, seconds: (waits.append(seconds), wait(on, seconds))
    )
    wire.inject(faults.first(released.wait), "Query")
    assert [chosen(recorder, name=name) for name in (NAME, "other", NAME)] == [LARGE] * 3
    assert 0 < sum(waits) < 0.3
    released.set()
    recorder._shared.chooser.reading().done.result()
    assert chosen(recorder) is SMALL


def test_under_async_with_it_never_blocks_the_event_loop(rollout, recorder, monkeypatch):
    rollout("start")
    rollout("keep")
    monkeypatch.setattr(choosing, "WAIT_SECONDS", 10)
    monkeypatch.setattr(choosing, "wait", lambda *_: pytest.fail("It blocked."))

    async def reply():
        async with recorder.answer(user_id="u", session_id="s", message_id=1) as answer:
            return answer.choose(NAME, control=LARGE, candidate=SMALL)

    assert asyncio.run(reply()) is SMALL


def test_with_no_state_table_it_warns_once(table, caplog):
    del os.environ["FEEDBACK_STATE_TABLE"]
    recorder = Recorder(table.resource.name)
    assert [chosen(recorder), chosen(recorder)] == [LARGE, LARGE]
    assert caplog.text.count("Set FEEDBACK_STATE_TABLE") == 1


@pytest.mark.parametrize("name", ["what Ann asked", "", None, ".."])
def test_a_bad_name_gives_control_and_is_not_logged(recorder, table, caplog, name):
    assert chosen(recorder, name=name) is LARGE
    assert "must be 1 to 64 letters" in caplog.text
    assert "Ann" not in caplog.text
    with pytest.raises(InvalidInput):
        chosen(Recorder(table.resource.name, strict=True), name=name)


def test_a_row_from_a_later_release_gives_control_and_spares_the_others(rollout, recorder, table):
    for name in (NAME, "later"):
        rollout("start", name=name)
        rollout("keep", name=name)
    row = table.state.get_item(Key={"PK": "ROLLOUTS", "SK": "NAME#later"})["Item"]
    table.state.put_item(Item=row | {"format": 2})
    assert (chosen(recorder), chosen(recorder, name="later")) == (SMALL, LARGE)
    assert "later release" in rollout("list").out
    assert rollout("start", name="later").code == rollout("check").code == 1


def test_another_language_gets_the_same_arm_and_sends_its_mark_back(rollout, recorder, token_api):
    rollout("start", "--stages", "50%")

    def arm(user, name=NAME):
        return token_api.call("GET", f"/rollouts/{name}/arm?userId={user}", user=None).json

    for number in range(12):
        given = arm(number)
        assert (given["arm"] == "candidate") == (chosen(recorder, number) is SMALL)
        marks = [given["mark"], arm(number, "unknown")["mark"]]
        assert token_api.post_answer(userId=number, marks=marks).status_code == 200
    rollout("check")
    stage = rollout("status", "--json").json()["stageTraffic"]
    assert stage["candidate"]["answers"] + stage["control"]["answers"] == 12
    refused = token_api.post_answer(marks=["what Ann asked"])
    assert (refused.status_code, "Ann" in refused.text) == (422, False)
