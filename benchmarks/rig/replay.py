"""A table that answers from pages made beforehand, and the command run against it."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from typing import Any, NamedTuple

from response_feedback.table.projections import Projection
from response_feedback_cli.demo.host_rows import Row, as_item
from response_feedback_cli.local.dynamodb import use_only

TABLE_NAME = "sessions-metadata"
ROWS_IN_A_PAGE = 1000
# VmHWM, because a child inherits getrusage's peak from its parent.
_MEASURED = """
import sys, time
from response_feedback_cli.main import main
code = main(sys.argv[1:])
peak = next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line)
print(time.process_time(), int(peak) * 1024 / 1e6, file=sys.stderr)
sys.exit(code)
"""


class Run(NamedTuple):
    result: Any
    cpu: float
    peak_mb: float


def pages_of(rows: Iterable[Row], projection: Projection) -> list[bytes]:
    names, waiting = {path.split(".")[0] for path in projection.paths}, iter(rows)
    pages: list[bytes] = []
    while True:
        batch = list(islice(waiting, ROWS_IN_A_PAGE))
        items = [as_item({name: row[name] for name in row if name in names}) for row in batch]
        page: dict[str, object] = {"Items": items, "ScannedCount": len(items)}
        if len(items) == ROWS_IN_A_PAGE:
            page["LastEvaluatedKey"] = {"PK": {"S": str(len(pages) + 1)}}
        pages.append(json.dumps(page).encode())
        if "LastEvaluatedKey" not in page:
            return pages


@contextmanager
def replaying(pages: Mapping[str, list[bytes]]) -> Iterator[None]:
    """`pages` are by a Query's partition. Every Scan gets those under "Scan"."""

    class Table(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            call = json.loads(self.rfile.read(int(self.headers["content-length"])))
            partition = call["ExpressionAttributeValues"].get(":partition", {"S": "Scan"})["S"]
            number = int(call.get("ExclusiveStartKey", {}).get("PK", {"S": 0})["S"])
            body = pages[partition][number] if _is_for_the_pages(call) else b'{"Items": []}'
            self.send_response_only(200)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Table) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        use_only(f"http://127.0.0.1:{server.server_port}")
        try:
            yield
        finally:
            server.shutdown()


def _is_for_the_pages(call: dict[str, Any]) -> bool:
    """A read of the index has a key range for each spelling of a time. The pages are in one."""
    operands = call["ExpressionAttributeValues"]
    if ":low" not in operands:
        return True
    an_hour_ago = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    return bool(operands[":low"]["S"] <= an_hour_ago <= operands[":high"]["S"])


def run_command(*arguments: str) -> Run:
    """CPU is the whole process's, from the interpreter's start."""
    command = [sys.executable, "-c", _MEASURED, *arguments, "--table", TABLE_NAME, "--json"]
    done = subprocess.run(command, env=os.environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    cpu, peak_mb = map(float, done.stderr.splitlines()[-1].split())
    return Run(json.loads(done.stdout), cpu, peak_mb)
