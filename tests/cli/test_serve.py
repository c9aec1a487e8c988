"""The flags of `serve`. The own-app example has `--create-table` in memory."""

import os
import sys
from pathlib import Path
from subprocess import PIPE

import pytest
import urllib3

from response_feedback.recorder import Recorder
from response_feedback_cli.local.dynamodb import variables_for
from tests.support.project import announced_url, running
from tests.support.wire import ALWAYS, denied

PROGRAM = Path(sys.executable).with_name("response-feedback")


def first_line_of_serve():
    with running(PROGRAM, "serve", "--create-table", "--port=0", stdout=PIPE) as serve:
        return serve.stdout.readline()


def test_it_makes_a_table_that_doctor_passes(command, table):
    os.environ.update(variables_for(f"{table.resource.name}-new", table.state.name))
    assert first_line_of_serve().startswith("Made the table")
    assert command("doctor").code == 0
    Recorder(strict=True).record_answer(user_id="u", session_id="s", message_id=1, calls=[])
    assert command("erase", "--user=u", "--json").json()["sessionRows"] == 1


@pytest.mark.parametrize(("flags", "status"), [([], 404), (["--allow-recording"], 200)])
def test_it_takes_a_recording_only_when_allowed(table, issuer, flags, status):
    os.environ.update(JWT_ISSUER=issuer.url, JWT_AUDIENCE="chat")
    body = {"userId": "u", "sessionId": "s", "messageId": "m", "calls": []}
    with running(PROGRAM, "serve", "--port=0", *flags, stdout=PIPE) as serve:
        assert (
            urllib3.request("POST", f"{announced_url(serve)}/answers", json=body).status == status
        )


def test_it_leaves_a_table_that_is_there(table, session):
    assert "stays as it is" in first_line_of_serve()
    assert table.rows() == [session]


@pytest.mark.parametrize("variable", ["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_DYNAMODB"])
def test_it_makes_none_on_aws(command, wire, variable):
    wire.inject(denied, times=ALWAYS)  # Nothing leaves this machine, even if the check fails.
    os.environ.pop("AWS_ENDPOINT_URL_DYNAMODB", None)
    os.environ[variable] = "https://dynamodb.us-east-1.amazonaws.com"
    assert "only a local table" in command("serve", "--create-table").err
    assert wire.calls == []


def test_it_makes_the_state_table_too(command, table):
    os.environ["FEEDBACK_STATE_TABLE"] += "-new"
    assert command("rollout", "list").code == 1
    first_line_of_serve()
    assert command("rollout", "list").out == "There are no rollouts.\n"


def test_it_judges_a_rollout_as_soon_as_it_starts(command, table):
    command("rollout", "start", "trial")
    with running(PROGRAM, "serve", "--port=0", stdout=PIPE) as serve:
        announced_url(serve)
        statuses = (command("rollout", "status", "trial", "--json").json() for _ in range(300))
        assert any(one["checkedAt"] for one in statuses)
