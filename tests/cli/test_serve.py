"""The flags of `serve`. The own-app example has `--create-table` in memory."""

import os
import sys
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import pytest
import urllib3

from response_feedback.recorder import Recorder
from response_feedback_cli.local.dynamodb import variables_for
from tests.support.project import free_port, running, wait_until
from tests.support.wire import ALWAYS, denied

PROGRAM = Path(sys.executable).with_name("response-feedback")


@pytest.fixture
def serve(command, monkeypatch):
    """Where the command would wait for Ctrl+C, it does `meanwhile` with its URL, and ends."""

    def run(*flags, meanwhile=lambda url: None):
        port = free_port()
        ctrl_c = SimpleNamespace(wait=lambda: meanwhile(f"http://127.0.0.1:{port}"))
        waiting = SimpleNamespace(Event=lambda: ctrl_c)
        monkeypatch.setattr("response_feedback_cli.commands.serve.threading", waiting)
        done = command("serve", f"--port={port}", *flags)
        assert done.code == 0, done.err
        return done.out

    return run


def test_it_makes_a_table_that_doctor_passes(serve, command, table):
    os.environ.update(variables_for(f"{table.resource.name}-new", table.state.name))
    assert serve("--create-table").startswith("Made the table")
    assert command("doctor").code == 0
    Recorder(strict=True).record_answer(user_id="u", session_id="s", message_id=1, calls=[])
    assert command("erase", "--user=u", "--json").json()["sessionRows"] == 1


@pytest.mark.parametrize(("flags", "status"), [([], 404), (["--allow-recording"], 200)])
def test_it_takes_a_recording_only_when_allowed(serve, issuer, flags, status):
    os.environ.update(JWT_ISSUER=issuer.url, JWT_AUDIENCE="chat")
    body = {"userId": "u", "sessionId": "s", "messageId": "m", "calls": []}
    replies = []

    def record(url):
        replies.append(urllib3.request("POST", f"{url}/answers", json=body).status)

    serve(*flags, meanwhile=record)
    assert replies == [status]


def test_it_leaves_a_table_that_is_there(table, session):
    with running(PROGRAM, "serve", "--create-table", "--port=0", stdout=PIPE) as program:
        assert "stays as it is" in program.stdout.readline()
    assert table.rows() == [session]


@pytest.mark.parametrize("variable", ["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_DYNAMODB"])
def test_it_makes_none_on_aws(command, wire, variable):
    wire.inject(denied, times=ALWAYS)  # Nothing leaves this machine, even if the check fails.
    os.environ.pop("AWS_ENDPOINT_URL_DYNAMODB", None)
    os.environ[variable] = "https://dynamodb.us-east-1.amazonaws.com"
    assert "only a local table" in command("serve", "--create-table").err
    assert wire.calls == []


def test_it_makes_the_state_table_too(serve, command):
    os.environ["FEEDBACK_STATE_TABLE"] += "-new"
    assert command("rollout", "list").code == 1
    serve("--create-table")
    assert command("rollout", "list").out == "There are no rollouts.\n"


def test_it_judges_a_rollout_as_soon_as_it_starts(serve, command):
    def is_judged():
        return command("rollout", "status", "trial", "--json").json()["checkedAt"]

    command("rollout", "start", "trial")
    serve(meanwhile=lambda _: wait_until(is_judged, seconds=60))
    assert is_judged()
