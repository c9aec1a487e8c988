"""dynalite, and one front for it and for the host that counts calls."""

import gzip
import json
import os
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TYPE_CHECKING, Any, NamedTuple

import urllib3

from benchmarks.rig import ROOT
from response_feedback_cli.local.dynamodb import create_state_table, create_table, use_only

if TYPE_CHECKING:
    from mypy_boto3_dynamodb.service_resource import Table

STATE_TABLE = "state"
_START_DYNALITE = "require('dynalite')({createTableMs: 0}).listen(+process.argv[1], '127.0.0.1')"


class TableCall(NamedTuple):
    operation: str
    request: dict[str, Any]
    units: float
    old_row: dict[str, Any]
    is_next_page: bool


class Dependencies:
    def __init__(self, table: "Table", dynalite_url: str) -> None:
        self.table = table
        self.dynalite_url = dynalite_url
        self.replay = False  # Answer a repeated query from memory, leaving dynalite's time out.
        self.table_calls: list[TableCall] = []
        self.host_calls: list[str] = []
        self._host_answers: dict[str, bytes] = {}
        self._replies: dict[bytes, tuple[int, bytes, TableCall]] = {}
        self._connections = urllib3.PoolManager(maxsize=8, timeout=120)
        self.host_serves("/auth/session", {"user_id": "user-1", "csrf_token": "x"})
        self.host_serves("/users/me/permissions", {"appRoles": ["system_admin"]})

    def host_serves(self, path: str, answer: object) -> None:
        self._host_answers[path] = gzip.compress(json.dumps(answer).encode())

    def forget_calls(self) -> None:
        self.table_calls, self.host_calls = [], []

    def ask_host(self, path: str) -> tuple[int, bytes]:
        self.host_calls.append(path)
        answer = self._host_answers.get(path.partition("?")[0])
        return (200, answer) if answer else (404, gzip.compress(b'{"detail": "Not Found"}'))

    def ask_table(self, headers: dict[str, str], body: bytes) -> tuple[int, bytes]:
        operation = headers["x-amz-target"].partition(".")[2]
        if not (self.replay and operation == "Query" and body in self._replies):
            request = json.loads(body) | {"ReturnConsumedCapacity": "TOTAL"}
            del headers["content-length"]
            reply = self._connections.request(
                "POST", self.dynalite_url, json=request, headers=headers
            )
            answer = reply.json()
            units = answer.pop("ConsumedCapacity", {}).get("CapacityUnits", 0)
            old_row, is_next_page = answer.get("Attributes", {}), "ExclusiveStartKey" in request
            call = TableCall(operation, request, units, old_row, is_next_page)
            self._replies[body] = reply.status, json.dumps(answer).encode(), call
        status, data, call = self._replies[body]
        self.table_calls.append(call)
        return status, data


@contextmanager
def dynalite() -> Iterator[tuple["Table", str]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(["node", "-e", _START_DYNALITE, str(port)], cwd=ROOT) as process:
        try:
            url = f"http://127.0.0.1:{port}"
            urllib3.request("GET", url, retries=urllib3.Retry(8, backoff_factor=0.2))
            use_only(url)
            table = create_table("sessions-metadata")
            for made in (table, create_state_table(STATE_TABLE)):
                table.meta.client.get_waiter("table_exists").wait(
                    TableName=made.name, WaiterConfig={"Delay": 1}
                )
            os.environ["FEEDBACK_TABLE"] = table.name
            os.environ["FEEDBACK_STATE_TABLE"] = STATE_TABLE
            yield table, url
        finally:
            process.terminate()


@contextmanager
def dependencies() -> Iterator[Dependencies]:
    """Processes started inside this block reach the front for both the table and the host."""

    # Not werkzeug's server, which closes each connection. The real dependencies keep them.
    class Front(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            self._answer(state.ask_host(self.path), "content-encoding", "gzip")

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            headers = {name.lower(): value for name, value in self.headers.items()}
            self._answer(state.ask_table(headers, body), "content-type", headers["content-type"])

        def _answer(self, reply: tuple[int, bytes], header: str, value: str) -> None:
            status, body = reply
            self.send_response_only(status)
            self.send_header(header, value)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with dynalite() as (table, dynalite_url), ThreadingHTTPServer(("127.0.0.1", 0), Front) as front:
        state = Dependencies(table, dynalite_url)
        threading.Thread(target=front.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{front.server_port}"
        os.environ.update(AWS_ENDPOINT_URL=url, HOST_API_URL=url)
        try:
            yield state
        finally:
            front.shutdown()
