"""Rollouts are judged without AWS's schedule: by a timer, and by the tutorial's script."""

import os
from datetime import timedelta

import pytest

from response_feedback.rollouts.store import Store
from response_feedback.settings import Settings
from response_feedback.snapshot.store import store_at
from response_feedback_cli.demo import history
from response_feedback_cli.demo.growing_snapshot import add_to_snapshot, start_snapshot
from response_feedback_cli.local.steps import Steps
from tests.support.project import wait_until
from tests.support.snapshots import our_table
from tests.support.wire import denied

OFTEN = timedelta(milliseconds=20)


@pytest.fixture
def store(table):
    return Store(our_table().beside(table.state.name))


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


def test_fast_forwarding_touches_only_its_own_rollout(command, table, store, monkeypatch, tmp_path):
    monkeypatch.setattr(history, "FAST_FORWARD_ANSWERS_A_DAY", 5)
    monkeypatch.setattr(history, "FAST_FORWARD_DAYS", 3)
    monkeypatch.setenv("SNAPSHOT_URL", str(tmp_path))
    files, ours = store_at(str(tmp_path)), our_table()
    start_snapshot(files, ours)
    add_to_snapshot(files, ours, [], swept_at=ours.now())
    for name in ("mine", "another"):
        command("rollout", "start", name)
    before = store.checked(store.get("another").run)

    def fast_forward(name):
        history.History(Settings.from_environment()).fast_forward(name, ("large", "small"))

    fast_forward("mine")

    assert store.checked(store.get("another").run) == before
    mine = command("rollout", "status", "mine", "--json").json()
    assert (mine["run"], mine["share"], mine["checkedAt"] is None) == (1, 0.1, False)
    rows = table.rows("C#")
    fast_forward("another")
    later = table.rows("C#")
    assert 0 < len(rows) < len(later)
    assert all(row in later for row in rows)
