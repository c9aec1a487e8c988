"""Whenever no step can judge a rollout, its users get control."""

from datetime import timedelta

import pytest
import time_machine

from response_feedback.errors import Unavailable
from response_feedback.recording.writing.shutdown import drain
from tests.rollouts.app import LARGE, SMALL, App
from tests.support import wire as faults
from tests.support.rollouts import NAME
from tests.support.rows import ago
from tests.support.stamper import run_scheduled


def step():
    return run_scheduled("step_rollouts")


def status(rollout):
    return rollout("status", "--json").json()


def refuse(wire, about):
    def fault(call):
        return faults.denied(call) if about(call) else None

    wire.inject(fault, times=faults.ALWAYS)


def of_thumbs(call):
    return "FEEDBACK#" in str(call.parameters)


def of_answers(call):
    return call.operation == "Query" and "ANSWERS#" in str(call.parameters)


def of_figures(call):
    return call.is_write and "CHECKS" in str(call.parameters["Key"])


@pytest.mark.parametrize("flags", [(), ("--advise",)])
def test_two_hours_after_the_last_step_everyone_gets_control_until_steps_resume(
    rollout, table, store, clock, flags
):
    rollout("start", *flags)
    user = next(App(table, store).users_on("candidate"))
    clock.shift(timedelta(minutes=100))
    step()
    clock.shift(timedelta(minutes=119))
    assert App(table, store).answers(user) == SMALL
    clock.shift(timedelta(minutes=2))
    assert App(table, store).answers(user, 2) == LARGE
    drain()
    lapsed = status(rollout)
    assert (lapsed["share"], lapsed["outlook"]["code"]) == (0, "lapsed")
    assert "so everyone gets control until it can" in lapsed["outlook"]["sentence"]

    step()

    assert App(table, store).choose(App(table, store).block(user, 3)) == SMALL
    traffic = status(rollout)["stageTraffic"]
    assert (traffic["candidate"]["answers"], traffic["control"]["answers"]) == (1, 0)


@pytest.mark.parametrize("about", [of_thumbs, of_answers])
def test_steps_that_cannot_read_let_it_lapse_say_so_once_and_end_it_on_time(
    begin, rollout, topic, wire, clock, about
):
    begin(maxDays="1")
    refuse(wire, about)
    for hours, share, messages in ((1, 0.1, 0), (1.1, 0, 1), (1, 0, 1), (21, 0, 2)):
        clock.shift(timedelta(hours=hours))
        with pytest.raises(Unavailable, match="could not be read"):
            step()
        assert (status(rollout)["share"], len(topic.messages)) == (share, messages)
    assert [one.split(".")[0] for one in topic.messages] == [
        f"{NAME} cannot be judged",
        f"{NAME} ended undecided",
    ]


def test_a_step_that_crashes_still_ends_it_on_time(begin, rollout, clock, monkeypatch):
    begin(maxDays="1")
    monkeypatch.setattr("response_feedback.rollouts.stepping.check_of", lambda *_: 1 / 0)
    clock.shift(timedelta(days=1))
    with pytest.raises(Unavailable, match="An unexpected error"):
        step()
    assert status(rollout)["state"] == "undecided"


def test_a_person_begins_the_two_hours_again(begin, rollout, clock):
    begin()
    for actions, share in ((["advance"], 0.25), (["pause", "resume"], 0.25), (["keep"], 1)):
        clock.shift(timedelta(hours=3))
        assert status(rollout)["share"] == 0
        for action in actions:
            rollout(action)
        assert status(rollout)["share"] == share
    clock.shift(timedelta(days=200))
    assert status(rollout)["share"] == 1


@pytest.mark.parametrize(
    ("about", "has_snapshot"), [(of_thumbs, False), (of_thumbs, True), (of_figures, False)]
)
def test_a_failing_candidate_is_rolled_back_whatever_else_is_down(
    begin, rollout, traffic, topic, wire, request, about, has_snapshot
):
    begin(stages="50%")
    traffic(50, failing=True)
    if has_snapshot:
        request.getfixturevalue("snapshot").make()
    refuse(wire, about)
    with pytest.raises(Unavailable, match="refused"):
        step()
    assert status(rollout)["state"] == "rolledBack"
    assert "100.0% of its answers failed" in topic.messages[0]


def test_a_run_that_a_fast_clock_started_is_judged_and_gets_its_true_start(
    rollout, traffic, store, clock
):
    with time_machine.travel(ago(hours=-8)):
        rollout("start", "--stages", "50%")
    traffic(10)
    clock.shift(timedelta(minutes=15))
    step()
    run = store.get(NAME).run
    assert ago(minutes=16) < run.started_at < ago(minutes=14)
    assert run.lease_until <= ago(hours=-2)
    traffic(60, failing=True)
    step()
    shown = status(rollout)
    assert (shown["state"], shown["stageTraffic"]["candidate"]["answers"] > 25) == (
        "rolledBack",
        True,
    )
