"""The custom resource always answers CloudFormation, which would otherwise wait for it."""

import flask
import pytest

from response_feedback.table.keys import ownership_key
from response_feedback.table.ownership import is_own_table
from response_feedback_cli.local.server import serving
from stacks import put_row_handler
from tests.support.snapshots import our_table
from tests.support.wire import ALWAYS, denied


@pytest.fixture
def deploy(table, monkeypatch):
    monkeypatch.setattr(put_row_handler, "PAUSE_SECONDS", 0)
    replies, app, name = [], flask.Flask(__name__), table.resource.name

    @app.put("/")
    def reply():
        replies.append(flask.request.get_json(force=True))
        return ""

    def send(kind):
        event = dict.fromkeys(("StackId", "RequestId", "LogicalResourceId"), "id")
        event["ResourceProperties"] = {"TableName": name, "Item": ownership_key(name)}
        put_row_handler.lambda_handler(event | {"RequestType": kind, "ResponseURL": url}, None)
        return replies.pop()

    with serving(app) as url:
        yield send


def test_it_waits_for_a_new_role_and_leaves_the_row_when_the_stack_goes(deploy, wire):
    wire.inject(denied, times=2)
    assert [deploy(kind)["Status"] for kind in ("Create", "Update", "Delete")] == ["SUCCESS"] * 3
    assert is_own_table(our_table())


def test_a_lasting_refusal_fails_the_deploy_with_its_cause_but_not_the_rollback(deploy, wire):
    wire.inject(denied, times=ALWAYS)
    failed = deploy("Create")
    assert (failed["Status"], "AccessDenied" in failed["Reason"]) == ("FAILED", True)
    assert deploy("Delete")["Status"] == "SUCCESS"
