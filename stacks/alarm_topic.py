"""The deployer's topic: let CloudWatch publish to it, or say at synth what it would lack.

A publish that is refused shows only in the alarm's history, where nobody looks.
"""

from typing import NamedTuple, Self

import jsii
from aws_cdk import Annotations, ArnFormat, Aspects, IAspect, Resource, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from aws_cdk import aws_sns as sns
from constructs import Construct, IConstruct

from .settings import DeploySettings

KEY_ACTIONS = ["kms:GenerateDataKey*", "kms:Decrypt"]
_CLOUDWATCH = "cloudwatch.amazonaws.com"
_SEE = "To test it, see docs/runbook.md."
_TOPICS_POLICY = (
    "This app cannot change the alarm topic's access policy. Unless that is SNS's default, in "
    f"this account, it must allow sns:Publish to {_CLOUDWATCH}, or no alarm will arrive. {_SEE}"
)
_KEYS_POLICY = (
    "This app cannot change the policy of the alarm topic's key. That must allow "
    f"{' and '.join(KEY_ACTIONS)} to {_CLOUDWATCH}, or no alarm will arrive. {_SEE}"
)
_UNKNOWN_KEY = (
    "This app cannot see whether the alarm topic is encrypted. If it is, nothing will arrive "
    "until you give its key, as alarmTopicKeyArn or the construct's alarm_topic_key. It must be "
    "a key of your own, because CloudWatch cannot use alias/aws/sns."
)


class AlarmTopic(NamedTuple):
    topic: sns.ITopic
    key: kms.IKey | None

    @classmethod
    def imported(cls, scope: Construct, settings: DeploySettings) -> Self | None:
        if not (arn := settings.alarm_topic_arn):
            return None
        key_arn = settings.alarm_topic_key_arn
        key = kms.Key.from_key_arn(scope, "AlarmTopicKey", key_arn) if key_arn else None
        return cls(sns.Topic.from_topic_arn(scope, "AlarmTopic", arn), key)


def key_of(topic: sns.ITopic | None, given: kms.IKey | None) -> kms.IKey | None:
    """IAM grants nothing on an alias, so the settings refuse one whose key is unknown."""
    key = given or (topic.master_key if topic else None)
    return key.alias_target_key if isinstance(key, kms.Alias) else key


def let_alarms_publish(scope: Construct, alarm_topic: AlarmTopic) -> None:
    topic, key = alarm_topic
    grants = Construct(scope, "AlarmTopicGrants")
    # An aspect runs at synth, so it also finds a policy that the app adds after making us.
    Aspects.of(grants).add(_GrantOnTopic(topic))
    if key:
        if not key.add_to_resource_policy(_for_alarms(grants, KEY_ACTIONS, "*")).statement_added:
            _warn(grants, "alarmTopicKeyPolicy", _KEYS_POLICY)
    elif not Resource.is_owned_resource(topic):
        _warn(grants, "alarmTopicKey", _UNKNOWN_KEY)


@jsii.implements(IAspect)
class _GrantOnTopic:
    """It never makes a policy, which would replace the default that other publishers rely on.

    That default already lets the account's own alarms publish.
    """

    def __init__(self, topic: sns.ITopic) -> None:
        self._topic = topic

    def visit(self, node: IConstruct) -> None:
        stack, arn = Stack.of(self._topic), self._topic.topic_arn
        holders = [
            one.node.scope
            for one in stack.node.find_all()
            if isinstance(one, sns.CfnTopicPolicy)
            and stack.resolve(arn) in list(stack.resolve(one.topics))
        ]
        editable = [one for one in holders if isinstance(one, sns.TopicPolicy)]
        for policy in editable:
            policy.document.add_statements(_for_alarms(node, ["sns:Publish"], arn))
        if editable != holders or not (editable or Resource.is_owned_resource(self._topic)):
            _warn(node, "alarmTopicPolicy", _TOPICS_POLICY)


def _for_alarms(scope: IConstruct, actions: list[str], resource: str) -> iam.PolicyStatement:
    """For this account's alarms. Naming ours would make the key and them depend on each other."""
    stack = Stack.of(scope)
    alarms = stack.format_arn(
        service="cloudwatch",
        resource="alarm",
        resource_name="*",
        arn_format=ArnFormat.COLON_RESOURCE_NAME,
    )
    return iam.PolicyStatement(
        principals=[iam.ServicePrincipal(_CLOUDWATCH)],
        actions=actions,
        resources=[resource],
        conditions={
            "StringEquals": {"aws:SourceAccount": stack.account},
            "ArnLike": {"aws:SourceArn": alarms},
        },
    )


def _warn(scope: IConstruct, name: str, message: str) -> None:
    Annotations.of(scope).add_warning_v2(f"response-feedback:{name}", message)
