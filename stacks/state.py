"""The state table, who may use it, and where a change to it is told."""

from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from response_feedback.settings import STATE_TABLE_VARIABLE
from response_feedback.table.keys import ROLLOUTS

from .alarm_topic import KEY_ACTIONS
from .nag import acknowledge
from .own_table import keyed_table
from .settings import DeploySettings


class State:
    def __init__(self, scope: Construct, *, is_lasting: bool) -> None:
        self.table = keyed_table(scope, "StateTable", is_lasting=is_lasting)
        if not is_lasting:
            acknowledge(self.table, "DDB3", "A sandbox's state goes when its stack does.")

    def for_reading(self, partition: str = ROLLOUTS) -> iam.PolicyStatement:
        return iam.PolicyStatement(
            actions=["dynamodb:Query"],
            resources=[self.table.table_arn],
            conditions={"ForAllValues:StringEquals": {"dynamodb:LeadingKeys": [partition]}},
        )

    def let_read(self, function: lambda_.Function, partition: str) -> None:
        function.add_environment(STATE_TABLE_VARIABLE, self.table.table_name)
        function.add_to_role_policy(self.for_reading(partition))

    def let_change(self, function: lambda_.Function) -> None:
        function.add_environment(STATE_TABLE_VARIABLE, self.table.table_name)
        actions = [f"dynamodb:{action}" for action in ("GetItem", "Query", "UpdateItem")]
        function.add_to_role_policy(
            iam.PolicyStatement(actions=actions, resources=[self.table.table_arn])
        )


def let_tell(function: lambda_.Function, settings: DeploySettings, console_url: str | None) -> None:
    if console_url:
        function.add_environment("FEEDBACK_CONSOLE_URL", console_url)
    if not (topic_arn := settings.alarm_topic_arn):
        return
    function.add_environment("FEEDBACK_TOPIC_ARN", topic_arn)
    function.add_environment("FEEDBACK_MESSAGE_FORMAT", settings.message_format)
    function.add_to_role_policy(iam.PolicyStatement(actions=["sns:Publish"], resources=[topic_arn]))
    if key_arn := settings.alarm_topic_key_arn:
        # The key may also protect other data.
        for_the_topic = {"StringEquals": {"kms:EncryptionContext:aws:sns:topicArn": topic_arn}}
        function.add_to_role_policy(
            iam.PolicyStatement(actions=KEY_ACTIONS, resources=[key_arn], conditions=for_the_topic)
        )
        assert function.role
        reason = "SNS asks for these of whoever publishes, and they are on one key."
        acknowledge(function.role, "IAM5[Action::kms:GenerateDataKey*]", reason)
