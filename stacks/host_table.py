"""Access to the table. It is usually the host's, and a role gets only the calls that it makes."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from aws_cdk import Aws, Stack
from aws_cdk import aws_iam as iam

from response_feedback.jobs import TableCall
from response_feedback.table.keys import BASE, BY_SESSION, BY_TIME, Index
from response_feedback.table.projections import Change, Projection

# A policy that lists attributes must list the keys of the table and of its indexes.
_KEYS = {key for index in (BASE, BY_SESSION, BY_TIME) for key in (index.partition, index.sort)}
_NAMED_ONLY = {"dynamodb:Select": "SPECIFIC_ATTRIBUTES"}
# What keeps each action from returning a whole row. Nothing can do that for a delete.
_NO_WHOLE_ROW: dict[str, dict[str, Any]] = {
    "Query": {"StringEquals": _NAMED_ONLY},
    "Scan": {"StringEquals": _NAMED_ONLY},
    "GetItem": {"StringEqualsIfExists": _NAMED_ONLY},
    "UpdateItem": {"StringEqualsIfExists": {"dynamodb:ReturnValues": ["NONE", "UPDATED_OLD"]}},
    "DeleteItem": {},
}


class HostTable:
    def __init__(
        self,
        stack: Stack,
        *,
        name: str,
        key_arn: str | None,
        arn: str | None = None,
        is_confined: bool = False,
        own_paths: Collection[str] = (),
    ) -> None:
        """`is_confined` holds every role to the attributes that its calls declare.

        A role that may Scan is always held to them.
        """
        self._arn = arn or stack.format_arn(
            service="dynamodb", resource="table", resource_name=name
        )
        self._key_arn = key_arn
        self._is_confined = is_confined
        self._own_paths = own_paths

    def statements(self, calls: Iterable[TableCall]) -> list[iam.PolicyStatement]:
        """CDK's own grants would add Scan, batch writes and every index."""
        attributes: dict[tuple[str, Index], set[str]] = defaultdict(set)
        for call in calls:
            attributes[call.action, call.on] |= self._attributes_of(call)
        is_confined = self._is_confined or ("Scan", BASE) in attributes
        statements = [
            self._allow(*call, named if is_confined else None) for call, named in attributes.items()
        ]
        return statements + self._decrypting() if statements else []

    def for_a_recorder(self) -> list[iam.PolicyStatement]:
        """The app's own codes can be any attributes, so this is never confined to a list."""
        return [self._allow("UpdateItem", BASE, None), *self._decrypting()]

    def _attributes_of(self, call: TableCall) -> set[str]:
        paths = call.naming.paths if call.naming else ()
        reads_cost_rows = isinstance(call.naming, Projection) and call.naming.reads_cost_rows
        if reads_cost_rows or call.naming is Change.ANSWER:
            paths += tuple(self._own_paths)
        return {path.split(".")[0] for path in paths}  # IAM sees no deeper.

    def _allow(self, action: str, index: Index, attributes: set[str] | None) -> iam.PolicyStatement:
        conditions: dict[str, Any] = {}
        if index == BASE and action not in ("Scan", "DescribeTable"):  # These name no key.
            conditions["ForAllValues:StringLike"] = {"dynamodb:LeadingKeys": ["USER#*"]}
        if attributes is not None and action != "DescribeTable":  # It reads no rows.
            listed = {"dynamodb:Attributes": sorted(_KEYS | attributes)}
            conditions |= {"ForAllValues:StringEquals": listed, **_NO_WHOLE_ROW[action]}
        return iam.PolicyStatement(
            actions=[f"dynamodb:{action}"],
            resources=[f"{self._arn}/index/{index.name}" if index.name else self._arn],
            conditions=conditions,
        )

    def _decrypting(self) -> list[iam.PolicyStatement]:
        if not self._key_arn:
            return []
        through_dynamodb = {"kms:ViaService": f"dynamodb.{Aws.REGION}.amazonaws.com"}
        return [
            iam.PolicyStatement(
                actions=["kms:Decrypt"],
                resources=[self._key_arn],
                conditions={"StringEquals": through_dynamodb},
            )
        ]
