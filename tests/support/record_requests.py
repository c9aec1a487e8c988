"""A pytest plugin: confine every function, and note each table call that one makes."""

import json
import os
import re
from contextvars import ContextVar
from pathlib import Path

import pytest

from response_feedback_cli.local.functions import load_function
from tests.support.wire import Call, Wire, answer

_running = ContextVar("running", default=None)


def _load(name):
    module = load_function(name)
    handler = module.lambda_handler
    dimensions = os.environ.get("FEEDBACK_DIMENSIONS", "")

    def named(event, context):
        token = _running.set((name, dimensions))
        try:
            return handler(event, context)
        finally:
            _running.reset(token)

    module.lambda_handler = named
    return module


def _as_dynamodb_sends(call, send=Call.send, **changes):
    """UPDATED_OLD has every attribute that an update names. moto leaves out the unchanged."""
    if call.parameters.get("ReturnValues") != "UPDATED_OLD":
        return send(call, **changes)
    response = send(call, **changes, ReturnValues="ALL_OLD")
    if response.status_code != 200:
        return response
    named = re.findall(r"#(\w+)", call.parameters["UpdateExpression"])
    old = json.loads(response.content).get("Attributes", {})
    return answer(200, {"Attributes": {name: old[name] for name in named if name in old}})


@pytest.fixture(autouse=True)
def _recorded(monkeypatch):
    calls, send = [], Wire.__call__

    def note(wire, request, **more):
        is_ours = json.loads(request.body).get("TableName", "").startswith("state-")
        if (deployed := _running.get()) and not is_ours:
            operation = request.headers["X-Amz-Target"].decode().split(".")[1]
            calls.append([*deployed, operation, json.loads(request.body)])
        return send(wire, request, **more)

    monkeypatch.setenv("CONFINE_ATTRIBUTES", "true")
    monkeypatch.setattr(Wire, "__call__", note)
    monkeypatch.setattr(Call, "send", _as_dynamodb_sends)
    for user in ("response_feedback_cli.local.gateway", "tests.support.stamper"):
        monkeypatch.setattr(f"{user}.load_function", _load)
    yield
    with Path(os.environ["REQUESTS_FILE"]).open("a") as file:
        file.writelines(f"{json.dumps(call)}\n" for call in calls)
