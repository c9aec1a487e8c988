"""Tables that we make: one for our state, and one of the host's shape for an app with none."""

from aws_cdk import RemovalPolicy
from aws_cdk import aws_dynamodb as dynamodb
from constructs import Construct

from response_feedback.table.keys import BASE, BY_SESSION, BY_TIME

from .ownership_row import OwnershipRow


def own_table(scope: Construct, *, is_lasting: bool) -> dynamodb.Table:
    table = keyed_table(scope, "Table", is_lasting=is_lasting, expires_by="ttl")
    for index in (BY_SESSION, BY_TIME):
        table.add_global_secondary_index(
            index_name=str(index.name),
            partition_key=_string(index.partition),
            sort_key=_string(index.sort),
        )
    OwnershipRow(scope, table)
    return table


def keyed_table(
    scope: Construct, name: str, *, is_lasting: bool, expires_by: str | None = None
) -> dynamodb.Table:
    recovery = dynamodb.PointInTimeRecoverySpecification(point_in_time_recovery_enabled=True)
    return dynamodb.Table(
        scope,
        name,
        partition_key=_string(BASE.partition),
        sort_key=_string(BASE.sort),
        billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
        time_to_live_attribute=expires_by,
        point_in_time_recovery_specification=recovery if is_lasting else None,
        removal_policy=RemovalPolicy.RETAIN if is_lasting else RemovalPolicy.DESTROY,
    )


def _string(name: str) -> dynamodb.Attribute:
    return dynamodb.Attribute(name=name, type=dynamodb.AttributeType.STRING)
