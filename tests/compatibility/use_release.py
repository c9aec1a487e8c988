"""Do one task as a user would, with a release's code on the path. Prints JSON."""

import json
import os
import sys
from contextlib import redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import time_machine

import response_feedback
from response_feedback.settings import TABLE_VARIABLE
from tests.support import stamper
from tests.support.client import Client


def write():
    api, counters_off = Client(), Client(COST_DIAGNOSTICS_ENABLED="false")
    with time_machine.travel(datetime.now(UTC) - timedelta(hours=2)):
        api.put(-1, message=1, reason="wrong", retryMessageId=2)
        api.put(1, message=3)
        counters_off.put(-1, message=3)
        counters_off.put(1, message=99)
        api.signal("copy", message=1)
        api.signal("continue", message=3)
    stamper.run_stamper()
    return read()


def read():
    api = Client()
    return {"thumbs": api.thumbs().json, "profile": api.profile().json, "fleet": api.fleet().json}


def record():
    from response_feedback.recorder import ModelCall, Recorder  # The first release has none.

    calls = [ModelCall("m", {"inputTokens": 100, "outputTokens": 20}, 0.25)] * 2
    Recorder(os.environ[TABLE_VARIABLE]).record_answer(
        user_id="user-1", session_id="s1", message_id=3, calls=calls, turn_class="full"
    )
    Client().put(-1)
    return read()


def sweep():
    """A whole snapshot, and then a run that stops part-way through a segment."""
    with mock.patch("response_feedback.snapshot.sweep.SEGMENTS", 2):
        stamper.run_scheduled("sweep_table")
        # Pages of four rows, a second apart, and half a second to read them in.
        os.environ["SWEEP_READ_UNITS_PER_SECOND"] = "1"
        assert stamper.run_scheduled("sweep_table", lambda: 90_500)["segments"] == 0
    return Client().fleet().json


assert Path(response_feedback.__file__).is_relative_to(Path.cwd()), "This is today's code."
with redirect_stdout(sys.stderr):  # Metrics go to standard output.
    result = {"write": write, "read": read, "record": record, "sweep": sweep}[sys.argv[1]]()
print(json.dumps(result))
