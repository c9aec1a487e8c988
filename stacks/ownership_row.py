"""Have each deploy say, in a table that we made, that we made it. `table/ownership.py` reads it."""

from pathlib import Path

from aws_cdk import CustomResource, Duration
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from response_feedback.table.keys import BASE, ownership_key

from .function import log_group
from .layer import RUNTIME
from .nag import accept_dependency_on_role, acknowledge

_HANDLER = Path(__file__).with_name("put_row_handler.py")


class OwnershipRow(Construct):
    """CDK's AwsCustomResource would share one role, and its cdk-nag findings, with the app's."""

    def __init__(self, scope: Construct, table: dynamodb.Table) -> None:
        super().__init__(scope, "OwnershipRow")
        row = ownership_key(table.table_name)
        own_logs = log_group(self, "Logs")
        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        own_logs.grant_write(role)
        only_its_partition = {"dynamodb:LeadingKeys": [row[BASE.partition]["S"]]}
        role.add_to_policy(
            iam.PolicyStatement(
                actions=["dynamodb:PutItem"],
                resources=[table.table_arn],
                conditions={"ForAllValues:StringEquals": only_its_partition},
            )
        )
        function = lambda_.Function(
            self,
            "Function",
            runtime=RUNTIME,
            code=lambda_.Code.from_inline(_HANDLER.read_text(encoding="utf-8")),
            handler="index.lambda_handler",
            role=role,
            log_group=own_logs,
            timeout=Duration.minutes(3),
        )
        accept_dependency_on_role(function.node.default_child)
        acknowledge(function, "L1", "It has the same runtime as our other functions.")
        CustomResource(
            self,
            "Resource",
            service_token=function.function_arn,
            service_timeout=Duration.minutes(10),
            resource_type="Custom::OwnershipRow",
            properties={"TableName": table.table_name, "Item": row},
        )
