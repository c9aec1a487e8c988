"""With the clock stopped, either run the demo or print every analysis of its data as JSON."""

import json
import sys
from contextlib import redirect_stdout, suppress
from datetime import UTC, datetime
from importlib import import_module

import time_machine

from response_feedback_cli.main import main
from tests.support.client import Client

NOW = datetime(2026, 6, 24, 12, tzinfo=UTC)
ROLLOUT = {"dimension": "variant", "control": "control", "candidate": "small", "from": "2026-05-27"}


def analyses(api):
    return {
        "report": api.fleet(),
        "filtered report": api.fleet(days=14, model="synthetic-small"),
        "decision": api.decision(**ROLLOUT),
        "watch": api.watch(),
        "list": api.answers(reason="wrong", limit=1000),  # One page, since a token is opaque.
        "sample": api.answers(sample=20, seed="7"),
        "authors": api.agent("research"),
    }


def figures():
    # Authors now see only a person's first five thumbs. Without that, nothing else may differ.
    with suppress(ImportError):
        import_module("response_feedback.analysis.authors.months").MOST_THUMBS_A_MONTH = 10**6
    sources = {"snapshot": Client(), "live": Client(SNAPSHOT_URL="")}
    return {
        f"{name}, {source}": {"status": reply.status_code, "body": reply.json}
        for source, api in sources.items()
        for name, reply in analyses(api).items()
    }


with time_machine.travel(NOW, tick=False):
    if sys.argv[1] == "demo":
        sys.exit(main(["demo", "--port=0"]))
    with redirect_stdout(sys.stderr):  # Metrics go to standard output.
        result = figures()
print(json.dumps(result))
