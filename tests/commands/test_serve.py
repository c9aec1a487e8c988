"""`serve --create-table`, at an emulator of the user's. The own-app example has it in memory."""

import os
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from response_feedback.settings import TABLE_VARIABLE
from tests.support.project import running
from tests.support.wire import ALWAYS, denied

PROGRAM = Path(sys.executable).with_name("response-feedback")


def first_line_of_serve():
    with running(PROGRAM, "serve", "--create-table", "--port=0", stdout=PIPE) as serve:
        return serve.stdout.readline()


def test_it_makes_a_table_that_doctor_passes(command, table):
    os.environ[TABLE_VARIABLE] = f"{table.resource.name}-new"
    assert first_line_of_serve().startswith("Made the table")
    assert command("doctor").code == 0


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
