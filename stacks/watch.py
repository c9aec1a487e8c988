"""The parameter in which release 0.2.0 noted what it had announced. It is now only read."""

from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_ssm as ssm
from constructs import Construct


def let_read_announced(scope: Construct, function: lambda_.Function, topic_arn: str) -> None:
    # Changing any of its properties would make CloudFormation write the value again.
    told = ssm.StringParameter(
        scope,
        "WatchState",
        string_value="{}",
        description="The drops that the watch has already announced. Its function writes this.",
    )
    function.add_environment("WATCH_TOPIC_ARN", topic_arn)
    function.add_environment("WATCH_STATE_PARAMETER", told.parameter_name)
    function.add_to_role_policy(
        iam.PolicyStatement(actions=["ssm:GetParameter"], resources=[told.parameter_arn])
    )
