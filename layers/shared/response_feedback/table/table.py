"""The calls that we make on the host's table. A read must name a projection."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Self

from botocore.client import BaseClient
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from response_feedback.errors import TableThrottled, TableUnavailable
from response_feedback.settings import TABLE_VARIABLE, Settings
from response_feedback.table.client import (
    IN_A_REQUEST,
    THROTTLING_CODES,
    call_may_repeat,
    shared_client,
)
from response_feedback.table.keys import BASE, Index
from response_feedback.table.projections import Projection
from response_feedback.table.values import Item

# UpdateItem creates a row that is missing, unless a condition forbids it.
ROW_EXISTS = "attribute_exists(#PK)"

_NAME_PLACEHOLDER = re.compile(r"#(\w+)")


class ConditionFailed(Exception):
    pass


class Table:
    """In expressions, `#name` stands for the attribute `name`."""

    def __init__(
        self,
        client: BaseClient,
        name: str | None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._client = client
        self._name = name
        self.now = clock

    @classmethod
    def from_settings(cls, settings: Settings, config: Config = IN_A_REQUEST) -> Self:
        return cls(shared_client(config), settings.dynamodb_sessions_metadata_table_name)

    def get(self, key: Item, projection: Projection) -> Item | None:
        return self._call(
            "get_item", Key=key, ProjectionExpression=projection.expression, ConsistentRead=True
        ).get("Item")

    def query(
        self,
        index: Index,
        partition: str,
        prefix: str,
        projection: Projection,
    ) -> Iterator[Item]:
        """Rows whose sort key starts with `prefix`. Only the base table reads consistently."""
        return self._pages(
            "query",
            KeyConditionExpression=(
                f"#{index.partition} = :partition AND begins_with(#{index.sort}, :prefix)"
            ),
            ExpressionAttributeValues={":partition": {"S": partition}, ":prefix": {"S": prefix}},
            ProjectionExpression=projection.expression,
            **({"ConsistentRead": True} if index is BASE else {"IndexName": index.name}),
        )

    def query_backwards(
        self, index: Index, partition: str, bounds: tuple[str, str], projection: Projection
    ) -> Iterator[Item]:
        """Rows of an index whose sort key is within `bounds`, highest first."""
        operands = {":partition": partition, ":low": bounds[0], ":high": bounds[1]}
        return self._pages(
            "query",
            IndexName=index.name,
            KeyConditionExpression=(
                f"#{index.partition} = :partition AND #{index.sort} BETWEEN :low AND :high"
            ),
            ExpressionAttributeValues={name: {"S": text} for name, text in operands.items()},
            ProjectionExpression=projection.expression,
            ScanIndexForward=False,
        )

    def scan(self, prefixes: Sequence[str], projection: Projection) -> Iterator[Item]:
        """For operator commands. No function's role allows it."""
        operands = {f":prefix{number}": {"S": prefix} for number, prefix in enumerate(prefixes)}
        return self._pages(
            "scan",
            FilterExpression=" OR ".join(f"begins_with(#SK, {name})" for name in operands),
            ExpressionAttributeValues=operands,
            ProjectionExpression=projection.expression,
        )

    def update(
        self,
        key: Item,
        expression: str,
        values: Item,
        *,
        only_if: str = "",
        may_repeat: bool = False,
    ) -> None:
        """`may_repeat` says that landing twice does no harm, as it would with an ADD."""
        self._call(
            "update_item",
            may_repeat=may_repeat,
            Key=key,
            UpdateExpression=expression,
            **({"ExpressionAttributeValues": values} if values else {}),
            **({"ConditionExpression": only_if} if only_if else {}),
        )

    def replace(self, key: Item, expression: str, values: Item) -> Item:
        """Update a row and return it as it was. That is unprojected: for our own rows only."""
        old: Item = self._call(
            "update_item",
            Key=key,
            UpdateExpression=expression,
            ExpressionAttributeValues=values,
            ReturnValues="ALL_OLD",
        ).get("Attributes", {})
        return old

    def delete(self, key: Item) -> Item:
        """Delete a row and return it as it was. That is unprojected: for our own rows only."""
        old: Item = self._call("delete_item", Key=key, ReturnValues="ALL_OLD").get("Attributes", {})
        return old

    def _pages(self, operation: str, **parameters: Any) -> Iterator[Item]:
        while True:
            page = self._call(operation, **parameters)
            yield from page["Items"]
            # An empty page can still have a successor.
            if "LastEvaluatedKey" not in page:
                return
            parameters["ExclusiveStartKey"] = page["LastEvaluatedKey"]

    def _call(
        self, operation: str, *, may_repeat: bool = True, **parameters: Any
    ) -> dict[str, Any]:
        if not self._name:
            raise TableUnavailable(f"No table: set {TABLE_VARIABLE}.")
        expressions = " ".join(v for k, v in parameters.items() if k.endswith("Expression"))
        if names := _NAME_PLACEHOLDER.findall(expressions):
            parameters["ExpressionAttributeNames"] = {f"#{name}": name for name in names}
        call_may_repeat.set(may_repeat)
        try:
            return dict(getattr(self._client, operation)(TableName=self._name, **parameters))
        except ClientError as error:
            code = error.response["Error"].get("Code")
            if code == "ConditionalCheckFailedException":
                raise ConditionFailed from None
            if code in THROTTLING_CODES:
                raise TableThrottled from None
            raise TableUnavailable(f"The table refused {error.operation_name} ({code}).") from None
        except BotoCoreError as error:
            raise TableUnavailable(f"The table is unreachable ({type(error).__name__}).") from None
