"""Answer each query of the time index straight from moto's store, all in one page.

moto spends about 10 ms on each row that it returns, so a sample of answers would run out of time.
It also looks at every row for each query, and one report makes twenty of them. The demo's history
goes straight into that store too, which is several times quicker than sending it.
"""

import io
import json
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any
from wsgiref.types import WSGIApplication

from werkzeug import Request, Response

from response_feedback.table.keys import BY_TIME
from response_feedback.table.values import Item
from response_feedback_cli.local.dynamodb import REGION

_READS = ("Query", "Scan", "GetItem", "DescribeTable")
Partitions = dict[str, list[dict[str, Any]]]


def with_quick_reports(moto: WSGIApplication) -> WSGIApplication:
    _time_index.cache_clear()

    @Request.application
    def app(request: Request) -> WSGIApplication:
        call = json.loads(request.get_data() or "{}")
        if call.get("IndexName") == BY_TIME.name and ":high" in call["ExpressionAttributeValues"]:
            items = _answer(call, _time_index(call["TableName"]))
            return Response(json.dumps({"Items": items}, default=lambda value: value.to_json()))
        if not request.headers.get("X-Amz-Target", "").endswith(_READS):
            _time_index.cache_clear()
        request.environ["wsgi.input"] = io.BytesIO(request.get_data())
        return moto

    return app


def put_straight_in(table_name: str, items: Iterable[Item]) -> None:
    """The emulator must be in this process, and have no other caller yet."""
    table = _in_moto(table_name)
    for item in items:
        table.put_item(item, overwrite=True)
    _time_index.cache_clear()


def _in_moto(table_name: str) -> Any:
    from moto.core.models import DEFAULT_ACCOUNT_ID  # Slow to import.
    from moto.dynamodb.models import dynamodb_backends

    return dynamodb_backends[DEFAULT_ACCOUNT_ID][REGION].get_table(table_name)


@cache
def _time_index(table_name: str) -> Partitions:
    partitions: Partitions = defaultdict(list)
    for item in _in_moto(table_name).all_items():
        if BY_TIME.partition in item.attrs and BY_TIME.sort in item.attrs:
            partitions[item.attrs[BY_TIME.partition].value].append(item.attrs)
    return partitions


def _answer(call: dict[str, Any], partitions: Partitions) -> list[dict[str, Any]]:
    """The rows come newest first."""
    sought = {name: value["S"] for name, value in call["ExpressionAttributeValues"].items()}
    projected = {
        path.split(".")[0] for path in call["ProjectionExpression"].replace("#", "").split(",")
    }
    rows = [
        row
        for row in partitions.get(sought[":partition"], ())
        if sought[":low"] <= row[BY_TIME.sort].value <= sought[":high"]
    ]
    rows.sort(key=lambda row: row[BY_TIME.sort].value, reverse=True)
    return [{name: row[name] for name in projected if name in row} for row in rows]
