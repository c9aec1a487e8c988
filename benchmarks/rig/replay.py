"""A table that answers from items held in memory, far faster than an emulator could."""

import json
import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from operator import attrgetter
from typing import Any, NamedTuple

from response_feedback.stamping.service import SETTLED_AFTER
from response_feedback.table.keys import BASE, BY_SESSION, BY_TIME
from response_feedback.table.values import Item, spelt, text
from response_feedback_cli.local.dynamodb import use_only

TABLE_NAME, STATE_TABLE_NAME = "sessions-metadata", "feedback-state"
ROWS_IN_A_PAGE = 1000

Call = dict[str, Any]


class _Entry(NamedTuple):
    sort_key: str
    written_at: str
    item: str  # JSON takes a tenth of the memory that dictionaries would.


class ReplayedTable:
    """Answers reads of the indexes from `indexed`, of the state table from `state`, and every
    Scan from `segment`. Writes to the state table are noted, and change nothing that is read.
    """

    def __init__(
        self, indexed: Iterable[Item] = (), segment: Iterable[Item] = (), state: Iterable[Item] = ()
    ) -> None:
        self.rows_read = 0
        self.state_writes: list[Call] = []
        self.unwind()
        self._segment = [_Entry("", "", json.dumps(item)) for item in segment]
        self._partitions: dict[tuple[str | None, str | None], list[_Entry]] = defaultdict(list)
        for items, indexes in ((indexed, (BY_TIME, BY_SESSION)), (state, (BASE,))):
            for item in items:
                written_at, encoded = text(item, BY_TIME.sort) or "", json.dumps(item)
                for index in indexes:
                    entry = _Entry(str(text(item, index.sort)), written_at, encoded)
                    self._partitions[index.name, text(item, index.partition)].append(entry)
        for entries in self._partitions.values():
            entries.sort()

    def rewind_to(self, now: datetime, stamping_ran_at: datetime) -> None:
        """Hide the rows and the stamps that were not written yet, and start counting again."""
        self._now, self._stamped_until = spelt(now), spelt(stamping_ran_at - SETTLED_AFTER)
        self.rows_read, self.state_writes = 0, []

    def unwind(self) -> None:
        """Show every row and every stamp."""
        self._now = self._stamped_until = spelt(datetime.max.replace(tzinfo=UTC))

    def answer(self, operation: str, call: Call) -> tuple[int, str]:
        is_state = call["TableName"] == STATE_TABLE_NAME
        if operation == "DescribeTable":
            return 200, '{"Table": {"BillingModeSummary": {"BillingMode": "PAY_PER_REQUEST"}}}'
        if operation == "Scan":
            return 200, self._page(self._segment, call)
        is_held = is_state or "IndexName" in call
        if operation == "Query" and is_held and "FilterExpression" not in call:
            return 200, self._page(self._matching(call), call)
        if operation == "GetItem" and is_state:
            return 200, self._item(call)
        if operation == "UpdateItem" and is_state:
            self.state_writes.append(call)
            return 200, "{}"
        refusal = f"The replayed table has no answer to this {operation}."
        return 400, json.dumps({"__type": "ValidationException", "message": refusal})

    def _matching(self, call: Call) -> list[_Entry]:
        operands = {name: one["S"] for name, one in call["ExpressionAttributeValues"].items()}
        if ":prefix" in operands:
            low, high = operands[":prefix"], operands[":prefix"] + "\uffff"
        else:
            low, high = operands[":low"], operands[":high"]
        entries = self._between(call.get("IndexName"), operands[":partition"], low, high)
        return entries if call.get("ScanIndexForward", True) else entries[::-1]

    def _between(self, index: str | None, partition: str, low: str, high: str) -> list[_Entry]:
        entries, key = self._partitions.get((index, partition), []), attrgetter("sort_key")
        within = entries[bisect_left(entries, low, key=key) : bisect_right(entries, high, key=key)]
        return [entry for entry in within if entry.written_at <= self._now]

    def _item(self, call: Call) -> str:
        partition, sort_key = (call["Key"][name]["S"] for name in (BASE.partition, BASE.sort))
        found = self._read(self._between(BASE.name, partition, sort_key, sort_key), call)
        return f'{{"Item": {found[0]}}}' if found else "{}"

    def _page(self, entries: Sequence[_Entry], call: Call) -> str:
        """A page's key is its place in `entries`, since the caller only hands it back."""
        start = int(call["ExclusiveStartKey"]["PK"]["S"]) if "ExclusiveStartKey" in call else 0
        end = min(start + call.get("Limit", ROWS_IN_A_PAGE), start + ROWS_IN_A_PAGE, len(entries))
        more = f', "LastEvaluatedKey": {{"PK": {{"S": "{end}"}}}}' if end < len(entries) else ""
        items = ", ".join(self._read(entries[start:end], call))
        return f'{{"Items": [{items}], "ScannedCount": {end - start}{more}}}'

    def _read(self, entries: Sequence[_Entry], call: Call) -> list[str]:
        self.rows_read += len(entries)
        paths = call["ProjectionExpression"].replace("#", "").split(",")
        names = frozenset(path.partition(".")[0] for path in paths)
        unstamped = names - {"turnFacts"}
        return [
            _projected(entry.item, names if entry.written_at <= self._stamped_until else unstamped)
            for entry in entries
        ]


@lru_cache(maxsize=20_000)  # A sweep reads the same rows for every segment.
def _projected(item: str, names: frozenset[str]) -> str:
    return json.dumps({name: value for name, value in json.loads(item).items() if name in names})


@contextmanager
def replaying(table: ReplayedTable) -> Iterator[None]:
    """Processes started inside this block reach this table, and nothing else of AWS."""
    one_at_a_time = threading.Lock()  # Threads would lose counts of the rows read.

    class Front(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            call = json.loads(self.rfile.read(int(self.headers["content-length"])))
            with one_at_a_time:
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
