"""Answer the product's queries straight from moto's store.

moto looks at every row for each query, and spends about 10 ms on each that it returns, so clicks
would be slow and a list would run out of time. The demo's history goes straight into that store
too, which is many times quicker than sending it.
"""

import io
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any
from wsgiref.types import WSGIApplication

from werkzeug import Request, Response

from response_feedback.table.keys import BASE, BY_SESSION, BY_TIME, Index
from response_feedback.table.values import Item
from response_feedback_cli.local.dynamodb import REGION

_READS = ("Query", "Scan", "GetItem", "BatchGetItem", "DescribeTable")
_WRITES_OF_ONE_ROW = ("PutItem", "UpdateItem", "DeleteItem")
_INDEXES = {index.name: index for index in (BASE, BY_SESSION, BY_TIME)}
Json = dict[str, Any]
Row = dict[str, Any]  # Its values are moto's own.
RowKey = tuple[str, str]


def with_quick_reports(moto: WSGIApplication) -> WSGIApplication:
    _partitions_of.cache_clear()

    @Request.application
    def app(request: Request) -> WSGIApplication:
        call = json.loads(request.get_data() or "{}")
        if ":partition" in call.get("ExpressionAttributeValues", {}):
            return Response(json.dumps(_page(call), default=lambda value: value.to_json()))
        request.environ["wsgi.input"] = io.BytesIO(request.get_data())
        reply = Response.from_app(moto, request.environ)
        operation = request.headers.get("X-Amz-Target", "").rpartition(".")[2]
        if operation not in (*_READS, *_WRITES_OF_ONE_ROW):
            _partitions_of.cache_clear()
        elif operation in _WRITES_OF_ONE_ROW and reply.status_code == 200:
            _partitions_of(call["TableName"]).refile(call.get("Key") or call["Item"])
        return reply

    return app


def put_straight_in(table_name: str, items: Iterable[Item]) -> None:
    """The emulator must be in this process, and have no other caller yet."""
    from moto.dynamodb.models import dynamo_type  # Slow to import.

    table = _in_moto(table_name)
    for item in items:
        attributes = {name: dynamo_type.DynamoType(dict(value)) for name, value in item.items()}
        row = dynamo_type.Item(attributes[BASE.partition], attributes[BASE.sort], {})
        row.attrs.update(attributes)  # Setting each would measure the whole row again.
        table.items[row.hash_key][row.range_key] = row
    _partitions_of.cache_clear()


def _in_moto(table_name: str) -> Any:
    from moto.core.models import DEFAULT_ACCOUNT_ID  # Slow to import.
    from moto.dynamodb.models import dynamodb_backends

    return dynamodb_backends[DEFAULT_ACCOUNT_ID][REGION].get_table(table_name)


class _Partitions:
    """A table's rows, filed under their partition in each index."""

    def __init__(self, table_name: str) -> None:
        self._table = _in_moto(table_name)
        self._partitions: dict[tuple[Index, str], dict[RowKey, Row]] = defaultdict(dict)
        self._filed_in: dict[RowKey, list[dict[RowKey, Row]]] = defaultdict(list)
        for items in self._table.items.values():
            for item in items.values():
                self._file(item.attrs)

    def rows_in(self, index: Index, partition: str) -> Iterator[tuple[tuple[str, ...], Row]]:
        """Each comes with its place in that index."""
        for key, row in self._partitions.get((index, partition), {}).items():
            yield (row[index.sort].value, *key), row

    def refile(self, written: Json) -> None:
        from moto.dynamodb.models.dynamo_type import DynamoType  # Slow to import.

        partition, sort = (DynamoType(written[name]) for name in (BASE.partition, BASE.sort))
        for rows in self._filed_in.pop(key := (partition.value, sort.value), ()):
            del rows[key]
        if item := self._table.get_item(partition, sort):
            self._file(item.attrs)

    def _file(self, row: Row) -> None:
        key = row[BASE.partition].value, row[BASE.sort].value
        for index in _INDEXES.values():
            if index.partition in row and index.sort in row:
                rows = self._partitions[index, row[index.partition].value]
                rows[key] = row
                self._filed_in[key].append(rows)


_partitions_of = cache(_Partitions)


def _page(call: Json) -> Json:
    """Only a `Limit` ends a page early."""
    index = _INDEXES[call.get("IndexName")]
    sought = {name: value["S"] for name, value in call["ExpressionAttributeValues"].items()}
    projected = {
        path.split(".")[0].strip()
        for path in call["ProjectionExpression"].replace("#", "").split(",")
    }
    is_backwards = call.get("ScanIndexForward") is False
    of_a_place = index.sort, BASE.partition, BASE.sort
    last = call.get("ExclusiveStartKey")
    after = last and tuple(last[name]["S"] for name in of_a_place)

    def is_sought(place: tuple[str, ...]) -> bool:
        if after and (place >= after if is_backwards else place <= after):
            return False
        if ":prefix" in sought:
            return place[0].startswith(sought[":prefix"])
        return bool(sought[":low"] <= place[0] <= sought[":high"])

    placed = _partitions_of(call["TableName"]).rows_in(index, sought[":partition"])
    found = sorted((one for one in placed if is_sought(one[0])), reverse=is_backwards)
    rows = [row for _, row in found[: call.get("Limit")]]
    page: Json = {"Items": [{name: row[name] for name in projected if name in row} for row in rows]}
    if len(rows) < len(found):
        page["LastEvaluatedKey"] = {name: rows[-1][name] for name in (index.partition, *of_a_place)}
    return page
