"""A table that answers from items encoded beforehand, far faster than an emulator could."""

import json
import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from response_feedback.table.keys import BY_TIME
from response_feedback.table.projections import Projection
from response_feedback.table.values import Item, text
from response_feedback_cli.local.dynamodb import use_only

TABLE_NAME = "sessions-metadata"
ROWS_IN_A_PAGE = 1000


class ReplayedTable:
    """Answers a Query of the index by time from `index`, and every Scan from `segment`."""

    def __init__(self, index: Iterable[Item] = (), segment: Iterable[Item] = ()) -> None:
        self._segment = [_encoded(item, Projection.SWEEP) for item in segment]
        self._sort_keys: dict[str, list[str]] = defaultdict(list)
        self._items: dict[str, list[str]] = defaultdict(list)
        for partition, sort_key, item in sorted(map(_indexed, index)):
            self._sort_keys[partition].append(sort_key)
            self._items[partition].append(item)

    def answer(self, operation: str, call: dict[str, Any]) -> tuple[int, str]:
        if operation == "DescribeTable":
            return 200, '{"Table": {"BillingModeSummary": {"BillingMode": "PAY_PER_REQUEST"}}}'
        if operation == "Scan":
            return 200, _page(self._segment, call)
        if operation == "Query" and call.get("IndexName") == BY_TIME.name:
            return 200, _page(self._within_bounds(call), call)
        refusal = f"The replayed table has no answer to this {operation}."
        return 400, json.dumps({"__type": "ValidationException", "message": refusal})

    def _within_bounds(self, call: dict[str, Any]) -> list[str]:
        operands = call["ExpressionAttributeValues"]
        partition, low, high = (operands[name]["S"] for name in (":partition", ":low", ":high"))
        sort_keys = self._sort_keys[partition]
        items = self._items[partition][bisect_left(sort_keys, low) : bisect_right(sort_keys, high)]
        return items if call.get("ScanIndexForward", True) else items[::-1]


def _indexed(item: Item) -> tuple[str, str, str]:
    partition, sort_key = text(item, BY_TIME.partition), text(item, BY_TIME.sort)
    return str(partition), str(sort_key), _encoded(item, Projection.STAMPED)


def _encoded(item: Item, projection: Projection) -> str:
    names = {path.split(".")[0] for path in projection.paths}
    return json.dumps({name: item[name] for name in item if name in names})


def _page(items: Sequence[str], call: dict[str, Any]) -> str:
    """A page's key is its place in `items`, since the caller only hands it back."""
    start = int(call["ExclusiveStartKey"]["PK"]["S"]) if "ExclusiveStartKey" in call else 0
    end = min(start + call.get("Limit", ROWS_IN_A_PAGE), start + ROWS_IN_A_PAGE, len(items))
    more = f', "LastEvaluatedKey": {{"PK": {{"S": "{end}"}}}}' if end < len(items) else ""
    return f'{{"Items": [{", ".join(items[start:end])}], "ScannedCount": {end - start}{more}}}'


@contextmanager
def replaying(table: ReplayedTable) -> Iterator[None]:
    """Processes started inside this block reach this table, and nothing else of AWS."""

    class Front(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            call = json.loads(self.rfile.read(int(self.headers["content-length"])))
            status, answer = table.answer(self.headers["x-amz-target"].partition(".")[2], call)
            body = answer.encode()
            self.send_response_only(status)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Front) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        use_only(f"http://127.0.0.1:{server.server_port}")
        try:
            yield
        finally:
            server.shutdown()
