"""Every test enters where a user would. One that asks gets its own table and host, on loopback."""

import gc
import json
import logging
import os
import signal
import socket
import time
import uuid
from functools import cache
from types import SimpleNamespace
from unittest import mock

import boto3
import botocore.loaders
import flask
import pytest
import time_machine
from botocore.handlers import BUILTIN_HANDLERS
from botocore.hooks import EventAliaser

from response_feedback.observability import logger
from response_feedback.recording.writing import shutdown
from response_feedback.settings import Settings
from response_feedback.table.client import shared_client
from response_feedback_cli.local.dynamodb import (
    create_state_table,
    create_table,
    use_only,
)
from response_feedback_cli.local.server import serving
from response_feedback_cli.main import main
from tests.support import tiers
from tests.support.client import Client
from tests.support.frozen import restored
from tests.support.host import ScriptedHost
from tests.support.midnight import wait_out_midnight
from tests.support.quick_emulator import QuickEmulator
from tests.support.rows import HostTable, ago
from tests.support.snapshot_folder import FEW_SEGMENTS, Snapshot
from tests.support.tokens import TokenClient, local_issuer
from tests.support.wire import Wire


@pytest.hookimpl(tryfirst=True)  # Before pytest and xdist read the marks.
def pytest_collection_modifyitems(items):
    tiers.sort_and_mark(items)


@pytest.fixture(scope="module", autouse=True)
def _short_collections():
    """The garbage collector would walk every library, and all that earlier files left behind."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _botocore_set_up_once():
    """Each command and function makes its own botocore session, as its process would."""
    with (
        mock.patch("botocore.session.create_loader", cache(botocore.loaders.create_loader)),
        mock.patch.object(EventAliaser, "_alias_event_name", EventAliaser(None)._alias_event_name),
    ):
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_aws():
    """Until an emulator starts, every AWS client is sent to a port of ours that refuses it."""
    for name in Settings.model_fields:
        os.environ.pop(name.upper(), None)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        use_only(f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        yield


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_as_in_a_terminal():
    """A shell starts a background job with SIGINT ignored, and its children would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _all_on_one_day(request):
    """A report counts by the day, and other processes cannot be given a frozen clock."""
    if request.node.get_closest_marker("slow"):
        wait_out_midnight(seconds_needed=180 if "cloud" in request.fixturenames else 30)


@pytest.fixture(autouse=True)
def _own_environment():
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture(autouse=True)
def _own_writes():
    """A recorder tries a write until it lands, which could be in a later test."""
    yield
    for queue in list(shutdown.queues):
        queue.forget()


@pytest.fixture(scope="session")
def emulator(_wire_on_every_client):
    with _wire_on_every_client.emulator.running() as url:
        shared_client.cache_clear()  # An earlier test's client has the wrong address.
        yield url


@pytest.fixture(scope="session", autouse=True)
def _wire_on_every_client():
    wire = Wire(QuickEmulator())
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


@pytest.fixture(scope="session")
def _off_the_wire(emulator, _wire_on_every_client):
    """A test's own DynamoDB resource, whose calls are not recorded and meet no fault."""
    resource, wire = boto3.resource("dynamodb", endpoint_url=emulator), _wire_on_every_client
    resource.meta.client.meta.events.unregister("before-send.dynamodb", wire)
    resource.meta.client.meta.events.register("before-send.dynamodb", wire.emulator.send)
    return resource


@pytest.fixture
def table(_off_the_wire, wire):
    with mock.patch("boto3.resource", return_value=_off_the_wire):
        resource = create_table(f"table-{uuid.uuid4()}")
        state = create_state_table(f"state-{resource.name}")
    os.environ["FEEDBACK_STATE_TABLE"] = state.name
    os.environ["DYNAMODB_SESSIONS_METADATA_TABLE_NAME"] = resource.name
    yield HostTable(resource, state)
    resource.delete()
    state.delete()
    wire.emulator.forget_deleted_rows()


@pytest.fixture
def frozen(archive, emulator, tmp_path):
    """What a release stored. A module that uses this also makes `table` give `frozen.table`."""
    with restored(archive, tmp_path, FEEDBACK_ARM_MINIMUM_N="2") as found:
        yield found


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
def issuer():
    with local_issuer() as started:
        yield started


@pytest.fixture
def token_api(issuer, table):
    return TokenClient(issuer)


@pytest.fixture
def clock():
    with time_machine.travel(ago(seconds=0)) as travelling:
        yield travelling


@pytest.fixture
def topic(table):
    """SNS on loopback."""
    state, app = SimpleNamespace(messages=[], is_down=False), flask.Flask(__name__)

    @app.post("/")
    def publish():
        if state.is_down:
            return (
                "<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>",
                403,
            )
        state.messages.append(flask.request.form["Message"])
        return "<PublishResponse><PublishResult/></PublishResponse>"

    with serving(app) as url:
        os.environ["AWS_ENDPOINT_URL_SNS"] = url
        os.environ["FEEDBACK_TOPIC_ARN"] = "arn:aws:sns:us-east-1:123456789012:alarms"
        yield state


@pytest.fixture
def session(table):
    """Session s1, owned by user-1."""
    return table.add_session()


@pytest.fixture
def logs():
    lines = []  # Each is parsed once, because the state machine reads them after every click.
    handler = logging.StreamHandler(SimpleNamespace(write=lambda s: lines.append(json.loads(s))))
    handler.setFormatter(logger.registered_formatter)
    logger.addHandler(handler)
    yield lines.copy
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


@pytest.fixture
def snapshot(host, command, tmp_path, monkeypatch):
    # The deploy test and the demo have the real number, which takes seconds on an emulator.
    monkeypatch.setattr("response_feedback.snapshot.sweep.SEGMENTS", FEW_SEGMENTS)
    os.environ.update(SNAPSHOT_URL=str(tmp_path / "it's here"), FEEDBACK_ARM_MINIMUM_N="2")
    return Snapshot(tmp_path / "it's here", command)
