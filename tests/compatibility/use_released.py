"""Run with the released code on the path. Prints JSON."""

import json
import sys
from contextlib import redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path

import time_machine

import response_feedback
from tests.support.client import Client
from tests.support.stamper import run_stamper


def write():
    api, counters_off = Client(), Client(COST_DIAGNOSTICS_ENABLED="false")
    with time_machine.travel(datetime.now(UTC) - timedelta(hours=2)):
        api.put(-1, message=1, reason="wrong", retryMessageId=2)
        api.put(1, message=3)
        counters_off.put(-1, message=3)
        counters_off.put(1, message=99)
        api.signal("copy", message=1)
        api.signal("continue", message=3)
    run_stamper()
    return read()


def read():
    api = Client()
    return {"thumbs": api.thumbs().json, "profile": api.profile().json, "fleet": api.fleet().json}


def template():
    from aws_cdk import App

    from app import build

    context = {"tableName": "sessions", "hostApiUrl": "https://chat.example.com/host-api"}
    build(App(outdir="cdk.out", context=context | {"aws:cdk:bundling-stacks": []})).synth()
    return json.loads(Path("cdk.out/ResponseFeedback.template.json").read_text())


assert Path(response_feedback.__file__).is_relative_to(Path.cwd()), "This is today's code."
with redirect_stdout(sys.stderr):  # Metrics go to standard output.
    result = {"write": write, "read": read, "template": template}[sys.argv[1]]()
print(json.dumps(result))
