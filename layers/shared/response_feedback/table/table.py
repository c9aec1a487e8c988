"""The calls that we make on the host's table, and on our own. A read must name a projection."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

from botocore.client import BaseClient
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, ParamValidationError
from botocore.parsers import ResponseParserError

from response_feedback.errors import TableRefused, TableRejected, TableThrottled, TableUnavailable
from response_feedback.settings import TABLE_VARIABLE, Settings
from response_feedback.table.client import (
    IN_A_REQUEST,
    THROTTLING_CODES,
    Attempts,
    attempts_of_call,
    shared_client,
)
from response_feedback.table.keys import BASE, Index
from response_feedback.table.projections import Projection
from response_feedback.table.values import Item

# UpdateItem creates a row that is missing, unless a condition forbids it.
ROW_EXISTS = "attribute_exists(#PK)"

_NAME_PLACEHOLDER = re.compile(r"#(\w+)")

_MORE_THAN_A_PAGE_HOLDS = 100_000
# A request that waited through a freeze is signed too long ago, and the app may hold the row.
_PASSING_CODES = (
    "InvalidSignatureException",
    "ExpiredTokenException",
    "TransactionConflictException",
)
_NEVER_SENT = (NoCredentialsError, ParamValidationError)
_NONSENSE = "The table's answer could not be read."

# Called when a write may have landed unseen, so that the row it replaced is unknown.
OnLostReply = Callable[[], None] | None


class Page(NamedTuple):
    items: list[Item]
    after: dict[str, Any] | None  # Where the next page starts. None on the last.
    rows_read: int  # Before the filter.
    read_units: float
    was_retried: bool = False  # The client retries a throttled call by itself, and hides the error.


class ConditionFailed(Exception):
    def __init__(self, row: Item | None = None) -> None:
        super().__init__()
        self.row = row  # What stood in the way of `replace`.


class Table:
    """In expressions, `#name` stands for the attribute `name`."""

    def __init__(
        self,
        client: BaseClient,
        name: str | None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        own_paths: Iterable[str] = (),
        is_confined: bool = False,
    ) -> None:
        """`own_paths` are the cost-row attributes of the deployer's own dimensions.

        `is_confined` says that IAM refuses an update which asks for its whole row back.
        """
        self.is_confined = is_confined
        self._client = client
        self.name = name
        self.now = clock
        self.own_paths = tuple(sorted(set(own_paths)))

    @classmethod
    def from_settings(cls, settings: Settings, config: Config = IN_A_REQUEST) -> Self:
        name, own = settings.table_name, settings.feedback_dimensions
        return cls(
            shared_client(config),
            name,
            own_paths=own.values(),
            is_confined=settings.confine_attributes,
        )

    def beside(self, name: str | None) -> "Table":
        """Another table, through the same client and on the same clock."""
        return Table(self._client, name, self.now)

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
            ProjectionExpression=projection.expression_with(self.own_paths),
            **({"ConsistentRead": True} if index is BASE else {"IndexName": index.name}),
        )

    def query_backwards(
        self,
        index: Index,
        partition: str,
        bounds: tuple[str, str],
        projection: Projection,
        first_page: int | None = None,
    ) -> Iterator[Item]:
        """Rows of an index whose sort key is within `bounds`, highest first.

        For a caller who may stop early, pages start at `first_page` rows and then grow.
        """
        operands = {":partition": partition, ":low": bounds[0], ":high": bounds[1]}
        return self._pages(
            "query",
            IndexName=index.name,
            KeyConditionExpression=(
                f"#{index.partition} = :partition AND #{index.sort} BETWEEN :low AND :high"
            ),
            ExpressionAttributeValues={name: {"S": text} for name, text in operands.items()},
            ProjectionExpression=projection.expression_with(self.own_paths),
            ScanIndexForward=False,
            **({"Limit": first_page} if first_page else {}),
        )

    def scan(self, prefixes: Sequence[str], projection: Projection) -> Iterator[Item]:
        """For operator commands."""
        return self._pages(
            "scan", **_scanning_for(prefixes, projection.expression_with(self.own_paths))
        )

    def scan_page(
        self,
        prefixes: Sequence[str],
        projection: Projection,
        segment_of: tuple[int, int],
        after: dict[str, Any] | None,
        most_rows: int,
    ) -> Page:
        """For commands, and for the sweep, which is the only function whose role allows a Scan."""
        page = self._page(
            "scan",
            **_scanning_for(prefixes, projection.expression_with(self.own_paths)),
            Segment=segment_of[0],
            TotalSegments=segment_of[1],
            Limit=most_rows,
            ReturnConsumedCapacity="TOTAL",
            **({"ExclusiveStartKey": after} if after else {}),
        )
        units = page.get("ConsumedCapacity", {}).get("CapacityUnits", 0)
        return Page(
            page["Items"],
            page.get("LastEvaluatedKey"),
            page.get("ScannedCount", 0),
            units,
            was_retried=bool(page.get("ResponseMetadata", {}).get("RetryAttempts")),
        )

    def describe(self) -> dict[str, Any]:
        description = self._call("describe_table").get("Table")
        if not isinstance(description, dict):
            raise TableUnavailable(_NONSENSE)
        return description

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
            Attempts(may_repeat),
            Key=key,
            UpdateExpression=expression,
            **({"ExpressionAttributeValues": values} if values else {}),
            **({"ConditionExpression": only_if} if only_if else {}),
        )

    def replace(
        self,
        key: Item,
        expression: str,
        values: Item,
        *,
        only_if: str = "",
        on_lost_reply: OnLostReply = None,
    ) -> Item:
        """Update a row and return it as it was. That is unprojected: for our own rows only.

        If confined, only the attributes that the update names come back, and a failure has no row.
        """
        return self._swap(
            "update_item", values, only_if, on_lost_reply, Key=key, UpdateExpression=expression
        )

    def delete(self, key: Item, *, on_lost_reply: OnLostReply = None) -> Item:
        """Delete a row and return it as it was. That is unprojected: for our own rows only."""
        return self._swap("delete_item", None, "", on_lost_reply, Key=key)

    def discard(self, key: Item) -> None:
        """Delete a row without reading it, because an app may have added text to it."""
        self._call("delete_item", Attempts(may_repeat=True), Key=key)

    def _swap(
        self,
        operation: str,
        values: Item | None,
        only_if: str,
        on_lost_reply: OnLostReply,
        **parameters: Any,
    ) -> Item:
        if values:
            parameters["ExpressionAttributeValues"] = values
        # A delete can return only its whole row.
        returned = "UPDATED_OLD" if self.is_confined and operation == "update_item" else "ALL_OLD"
        if only_if:
            parameters["ConditionExpression"] = only_if
        if only_if and returned == "ALL_OLD":
            parameters["ReturnValuesOnConditionCheckFailure"] = returned
        attempts, landings_seen = Attempts(may_repeat=True), 0
        try:
            reply = self._call(operation, attempts, ReturnValues=returned, **parameters)
            landings_seen = 1
        finally:
            if on_lost_reply and attempts.may_have_landed > landings_seen:
                on_lost_reply()
        old: Item = reply.get("Attributes", {})
        return old

    def _pages(self, operation: str, **parameters: Any) -> Iterator[Item]:
        while True:
            page = self._page(operation, **parameters)
            yield from page["Items"]
            # An empty page can still have a successor.
            if "LastEvaluatedKey" not in page:
                return
            parameters["ExclusiveStartKey"] = page["LastEvaluatedKey"]
            if "Limit" in parameters:
                parameters["Limit"] = min(2 * parameters["Limit"], _MORE_THAN_A_PAGE_HOLDS)

    def _page(self, operation: str, **parameters: Any) -> dict[str, Any]:
        # A projection implies this, but a confining policy asks to see it.
        page = self._call(operation, Select="SPECIFIC_ATTRIBUTES", **parameters)
        if not isinstance(page.get("Items"), list):
            raise TableUnavailable(_NONSENSE)
        return page

    def _call(
        self, operation: str, attempts: Attempts | None = None, **parameters: Any
    ) -> dict[str, Any]:
        if not self.name:
            raise TableRefused(f"No table: set {TABLE_VARIABLE}.")
        expressions = " ".join(v for k, v in parameters.items() if k.endswith("Expression"))
        if names := _NAME_PLACEHOLDER.findall(expressions):
            parameters["ExpressionAttributeNames"] = {f"#{name}": name for name in names}
        attempts_of_call.set(attempts)
        try:
            return dict(getattr(self._client, operation)(TableName=self.name, **parameters))
        except ClientError as error:
            raise _translated(error) from None
        except BotoCoreError as error:
            kind = TableRefused if isinstance(error, _NEVER_SENT) else TableUnavailable
            raise kind(f"The table is unreachable ({type(error).__name__}).") from None
        except (ResponseParserError, ValueError, TypeError, AttributeError):
            raise TableUnavailable(_NONSENSE) from None


def _scanning_for(prefixes: Sequence[str], projection: str) -> dict[str, Any]:
    operands = {f":prefix{number}": {"S": prefix} for number, prefix in enumerate(prefixes)}
    return {
        "FilterExpression": " OR ".join(f"begins_with(#SK, {name})" for name in operands),
        "ExpressionAttributeValues": operands,
        "ProjectionExpression": projection,
    }


def _translated(error: ClientError) -> Exception:
    response: Any = error.response
    code = response["Error"].get("Code")
    if code == "ConditionalCheckFailedException":
        return ConditionFailed(response.get("Item"))
    if code in THROTTLING_CODES:
        return TableThrottled()
    is_our_fault = 400 <= response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0) < 500
    kind = TableRefused if is_our_fault and code not in _PASSING_CODES else TableUnavailable
    kind = TableRejected if code == "ValidationException" else kind
    return kind(f"The table refused {error.operation_name} ({code}).")
