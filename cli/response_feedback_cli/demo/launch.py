"""Start the demo's parts, and say how to try them."""

import gc
import os
import shlex
import sys
import threading
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from response_feedback.host import SESSION_COOKIE
from response_feedback.messages.formats import Message
from response_feedback.settings import Settings
from response_feedback.table.client import FOR_PAGES, IN_A_REQUEST
from response_feedback_cli.demo.conversations import Conversations
from response_feedback_cli.demo.history import History
from response_feedback_cli.demo.host_rows import as_item
from response_feedback_cli.demo.incident import watch_until
from response_feedback_cli.demo.quick_reports import put_straight_in, with_quick_reports
from response_feedback_cli.demo.scripts import play_scripts
from response_feedback_cli.demo.site import CONSOLE, site
from response_feedback_cli.demo.stand_in_host import csrf_token, stand_in_host
from response_feedback_cli.demo.story import DIMENSIONS
from response_feedback_cli.local.dynamodb import (
    create_state_table,
    create_table,
    emulated_dynamodb,
    how_to_reach,
    turn_on_ttl,
    variables_for,
)
from response_feedback_cli.local.gateway import gateway
from response_feedback_cli.local.server import serving
from response_feedback_cli.local.steps import Steps, as_told

if TYPE_CHECKING:
    from mypy_boto3_dynamodb.service_resource import Table as EmulatedTable

EMULATOR_SECONDS = 25
STATE_TABLE = "demo-feedback-state"


def launch(port: int, table_name: str) -> None:
    with ExitStack() as running:
        table_url = running.enter_context(emulated_dynamodb(with_quick_reports))
        table = create_table(table_name)
        turn_on_ttl(table)
        conversations = Conversations(table)
        play_scripts(conversations)
        snapshot = running.enter_context(TemporaryDirectory(prefix="response-feedback-demo-"))
        print("Loading synthetic data…", file=sys.stderr)
        os.environ.setdefault("FEEDBACK_DIMENSIONS", DIMENSIONS)
        for config in (IN_A_REQUEST, FOR_PAGES):
            # The emulator answers one call at a time, so a click can queue behind several reports.
            config.read_timeout = EMULATOR_SECONDS  # type: ignore[attr-defined]
        for name in [name for name in os.environ if name.startswith(("JWT_", "FEEDBACK_TOPIC"))]:
            del os.environ[name]
        os.environ.update(variables_for(table_name, STATE_TABLE))
        os.environ["SNAPSHOT_URL"] = snapshot
        create_state_table(STATE_TABLE)
        today = datetime.now(UTC)
        _load(table)
        host = stand_in_host(conversations)
        os.environ["HOST_API_URL"] = running.enter_context(serving(host))
        url = running.enter_context(serving(site(gateway(), host, conversations), port))
        told: list[Message] = []
        os.environ["FEEDBACK_CONSOLE_URL"] = url + CONSOLE
        steps = Steps()
        steps.take(told.append)
        running.enter_context(steps.on_a_timer())
        watch_until(today, Settings.from_environment(), told.append)
        print(
            _welcome(url, table_url, table_name, snapshot),
            *map(as_told, told),
            sep="\n",
            flush=True,
        )
        threading.Event().wait()


def _load(table: "EmulatedTable") -> None:
    gc.disable()  # Otherwise it goes through the growing history again and again.
    history = History(Settings.from_environment())
    put_straight_in(table.name, history.play(map(as_item, table.scan()["Items"])))
    gc.collect()
    gc.freeze()
    gc.enable()


def _welcome(url: str, table_url: str, table_name: str, snapshot: str) -> str:
    user = f"-b {SESSION_COOKIE}=user-1"
    write = f"{user} -H 'X-CSRF-Token: {csrf_token('user-1')}'"
    session = f"{url}/api/sessions/travel-policy"
    began = f"{datetime.now(UTC) - timedelta(days=28):%Y-%m-%d}"
    return f"""\
The demo is at {url}/ and all its data is synthetic. Ctrl+C stops it.
The admin console is at {url}{CONSOLE}
To be an agent's author, or a user who is no admin, open {url}/author.html

# Put a thumb on a message, and see it on reload
curl {write} -X PUT -H 'Content-Type: application/json' \
-d '{{"value": -1, "reason": "wrong"}}' {session}/messages/3/feedback
curl {user} {session}/messages

# See it joined to cost, as an admin
curl -b {SESSION_COOKIE}=admin {url}/api/admin/costs/sessions/travel-policy/profile

# Compare every session's thumbs with cost, and see what every answer cost
curl -b {SESSION_COOKIE}=admin {url}/api/admin/feedback/fleet

# Withdraw the thumb
curl -i {write} -X DELETE {session}/messages/3/feedback

# Point the operator commands at the demo's table
{how_to_reach(table_url, table_name, STATE_TABLE)} SNAPSHOT_URL={shlex.quote(snapshot)} \
FEEDBACK_DIMENSIONS={shlex.quote(os.environ["FEEDBACK_DIMENSIONS"])}

# Then ask whether to keep the small model, and whether anything got worse
response-feedback decide --dimension variant --control control --candidate small --from {began}
response-feedback watch

# See five rollouts that run themselves. A judge's score kept one, and one is still running
response-feedback rollout list
response-feedback rollout status judged-model
response-feedback rollout status newer-model
"""
