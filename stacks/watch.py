"""What the watch needs in order to send the topic a message, and to send it only once."""

from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_ssm as ssm
from constructs import Construct


def let_announce(scope: Construct, function: lambda_.Function, topic_arn: str) -> None:
    told = ssm.StringParameter(
        scope,
        "WatchState",
        string_value="{}",
        description="The drops that the watch has already announced. Its function writes this.",
    )
    function.add_environment("WATCH_TOPIC_ARN", topic_arn)
    function.add_environment("WATCH_STATE_PARAMETER", told.parameter_name)
    for actions, resource in (
        (["sns:Publish"], topic_arn),
        (["ssm:GetParameter", "ssm:PutParameter"], told.parameter_arn),
    ):
        function.add_to_role_policy(iam.PolicyStatement(actions=actions, resources=[resource]))
