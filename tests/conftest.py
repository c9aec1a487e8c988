"""Every test gets its own table and host, on loopback, and enters where a user would."""

import io
import json
import logging
import os
import time
import uuid
from types import SimpleNamespace
from unittest import mock

import pytest
from botocore.handlers import BUILTIN_HANDLERS

from response_feedback.observability import logger
from response_feedback.settings import Settings
from response_feedback_cli.local.dynamodb import create_table, emulated_dynamodb
from response_feedback_cli.local.server import serving
from response_feedback_cli.main import main
from tests.support.client import Client
from tests.support.host import ScriptedHost
from tests.support.rows import HostTable
from tests.support.wire import Wire


@pytest.fixture(scope="session", autouse=True)
def emulator():
    for name in Settings.model_fields:
        os.environ.pop(name.upper(), None)
    with emulated_dynamodb() as url:
        yield url


@pytest.fixture(autouse=True)
def _own_environment(emulator):
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture(scope="session", autouse=True)
def _wire_on_every_client():
    wire = Wire()
    BUILTIN_HANDLERS.append(("before-send.dynamodb", wire))
    return wire


@pytest.fixture
def wire(_wire_on_every_client):
    _wire_on_every_client.reset()
    yield _wire_on_every_client
    _wire_on_every_client.reset()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """Pacing and retry pauses are recorded instead of slept."""
    asked = []
    clock = SimpleNamespace(sleep=asked.append, monotonic=lambda: sum(asked))
    monkeypatch.setattr("response_feedback.table.pacing.time", clock)
    monkeypatch.setattr(
        "botocore.endpoint.time", SimpleNamespace(sleep=lambda _: None, time=time.time)
    )
    return asked


@pytest.fixture
def table(wire):
    resource = create_table(f"table-{uuid.uuid4()}")
    resource.meta.client.meta.events.unregister("before-send.dynamodb", wire)
    wire.reset()
    os.environ["DYNAMODB_SESSIONS_METADATA_TABLE_NAME"] = resource.name
    yield HostTable(resource)
    resource.delete()


@pytest.fixture
def host(table):
    scripted = ScriptedHost(table.resource)
    with serving(scripted.app) as scripted.url:
        os.environ["HOST_API_URL"] = scripted.url
        yield scripted


@pytest.fixture
def api(host):
    return Client()


@pytest.fixture
def session(table):
    """Session s1, owned by user-1."""
    return table.add_session()


@pytest.fixture
def logs():
    stream = io.StringIO()
    handler = logging.StreamHandler(stream)
    handler.setFormatter(logger.registered_formatter)
    logger.addHandler(handler)
    yield lambda: [json.loads(line) for line in stream.getvalue().splitlines()]
    logger.removeHandler(handler)


@pytest.fixture
def metrics(capsys):
    """Reads the embedded-format records emitted since the last call."""
    return lambda name: [
        record
        for line in capsys.readouterr().out.splitlines()
        if name in (record := json.loads(line))
    ]


@pytest.fixture
def command(table, capfd):
    def run(*arguments):
        capfd.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        out, err = capfd.readouterr()
        return SimpleNamespace(code=code, out=out, err=err, json=lambda: json.loads(out))

    return run
