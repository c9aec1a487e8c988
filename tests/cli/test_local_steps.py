"""Rollouts are judged without AWS's schedule: by a timer, and by the tutorial's script."""

import os
import time
from datetime import timedelta

import pytest

from response_feedback.rollouts.store import Store
from response_feedback.settings import Settings
from response_feedback_cli.demo import rollouts as demo_rollouts
from response_feedback_cli.local.steps import Steps
from tests.support.snapshots import our_table
from tests.support.wire import denied

OFTEN = timedelta(milliseconds=20)


@pytest.fixture
def store(table):
    return Store(our_table().beside(table.state.name))


def wait_until(is_so):
    for _ in range(400):
        if is_so():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


def test_the_timer_outlives_a_failed_step_and_renews_the_lease(command, store, wire, capfd):
    command("rollout", "start", "trial")
    first = store.get("trial").run.lease_until
    steps = Steps()
    wire.inject(denied, "Query", times=1)
    with steps.on_a_timer(OFTEN):
        wait_until(lambda: store.get("trial").run.lease_until > first)
    assert "A step of the rollouts failed" in capfd.readouterr().err


@pytest.mark.parametrize("is_deployed", [False, True])
def test_it_shows_a_message_unless_a_deployed_step_would_send_it(command, store, is_deployed):
    os.environ.pop("FEEDBACK_TOPIC_ARN", None)
    store.note_topic(store.everything(), has_topic=is_deployed)
    command("rollout", "start", "trial")
    command("rollout", "pause", "trial")
    shown = []
    Steps().take(shown.append)
    assert [one.subject for one in shown] == ["trial was paused"] * (not is_deployed)
    assert len(store.get("trial").run.unsent) == is_deployed


def test_fast_forwarding_touches_only_its_own_rollout(command, table, store, monkeypatch):
    short = demo_rollouts.SCRIPTS[0]._replace(answers_between_steps=5)
    monkeypatch.setattr(demo_rollouts, "SCRIPTS", [short])
    for name in ("mine", "another"):
        command("rollout", "start", name)
    before = store.checked(store.get("another").run)

    def fast_forward(name):
        settings = Settings.from_environment()
        demo = demo_rollouts.DemoRollouts(table.resource, table.state.name, settings)
        demo.fast_forward(name, control="large", candidate="small")

    fast_forward("mine")

    assert store.checked(store.get("another").run) == before
    mine = command("rollout", "status", "mine", "--json").json()
    assert (mine["run"], mine["share"], mine["checkedAt"] is None) == (1, 0.1, False)
    sessions = {row["sessionId"] for row in table.rows("C#")}
    fast_forward("another")
    assert len({row["sessionId"] for row in table.rows("C#")}) == 2 * len(sessions)
