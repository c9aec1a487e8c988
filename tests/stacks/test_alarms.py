"""Alarms arrive: the topic lets them in or synth says why not, and silence raises one."""

import pytest
from aws_cdk import Aws, CfnParameter, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from aws_cdk import aws_sns as sns

from response_feedback.jobs import SCHEDULES
from stacks import BadSetting, ResponseFeedback
from stacks.alarm_topic import AlarmTopic, key_of, let_alarms_publish
from stacks.settings import read_settings
from tests.stacks.conftest import ENV, HOST, TOPIC, TOPIC_KEY, synthesized

pytestmark = pytest.mark.usefixtures("synth")  # So that they share the templates' process.

CLOUDWATCH = {"Service": "cloudwatch.amazonaws.com"}
OUR_ALARMS = ":cloudwatch:eu-west-1:123456789012:alarm:*"


def grant(stack, topic, key=None):
    let_alarms_publish(stack, AlarmTopic(topic, key_of(topic, key)))


def cloudwatch_may(template):
    """The actions that any policy allows it, each only for this account's alarms."""
    documents = [one["PolicyDocument"] for one in template.of_type("SNS::TopicPolicy").values()]
    documents += [one["KeyPolicy"] for one in template.of_type("KMS::Key").values()]
    statements = (one for document in documents for one in document["Statement"])
    granted = [one for one in statements if one["Principal"] == CLOUDWATCH]
    for one in granted:
        assert one["Condition"]["StringEquals"] == {"aws:SourceAccount": "123456789012"}
        assert one["Condition"]["ArnLike"]["aws:SourceArn"]["Fn::Join"][1][-1] == OUR_ALARMS
    return [one["Action"] for one in granted]


@pytest.mark.parametrize("by_alias", [False, True])
def test_cloudwatch_is_granted_on_a_topic_and_its_key_in_another_stack(empty_stack, by_alias):
    key = kms.Key(empty_stack, "Key")
    master_key = key.add_alias("alarms") if by_alias else key
    topic = sns.Topic(empty_stack, "Topic", enforce_ssl=True, master_key=master_key)
    for name in ("One", "Two"):
        grant(Stack(empty_stack.node.root, name, env=ENV), topic)

    template = synthesized(empty_stack)

    assert cloudwatch_may(template) == ["sns:Publish", ["kms:GenerateDataKey*", "kms:Decrypt"]]
    assert "aws:SecureTransport" in str(template.of_type("SNS::TopicPolicy"))
    assert template.warnings == {}


def test_a_topic_with_no_policy_keeps_the_default_that_its_other_publishers_need(empty_stack):
    sns.Topic(empty_stack, "Other", enforce_ssl=True)
    grant(empty_stack, sns.Topic(empty_stack, "Topic"))
    template = synthesized(empty_stack)
    assert [name[:5] for name in template.of_type("SNS::TopicPolicy")] == ["Other"]
    assert (cloudwatch_may(template), template.warnings) == ([], {})


@pytest.mark.parametrize("is_apart", [False, True])
def test_a_policy_that_the_app_adds_later_gets_the_grant_too(empty_stack, is_apart):
    topic = sns.Topic(empty_stack, "Topic")
    grant(empty_stack, topic)
    if is_apart:
        sns.TopicPolicy(empty_stack, "Policy", topics=[topic], enforce_ssl=True)
    else:
        topic.grant_publish(iam.ServicePrincipal("events.amazonaws.com"))
    assert cloudwatch_may(synthesized(empty_stack)) == ["sns:Publish"]


def test_synth_says_what_a_raw_policy_or_an_imported_key_must_allow(empty_stack):
    key = kms.Key.from_key_arn(empty_stack, "Key", TOPIC_KEY)
    topic = sns.Topic(empty_stack, "Topic", master_key=key)
    sns.CfnTopicPolicy(empty_stack, "Raw", topics=[topic.topic_arn], policy_document={})
    grant(empty_stack, topic)
    assert synthesized(empty_stack).warnings.keys() == {"alarmTopicPolicy", "alarmTopicKeyPolicy"}


def test_and_what_a_topic_that_is_only_a_token_may_lack(empty_stack):
    arn = CfnParameter(empty_stack, "Arn").value_as_string
    grant(empty_stack, sns.Topic.from_topic_arn(empty_stack, "Topic", arn))
    assert synthesized(empty_stack).warnings.keys() == {"alarmTopicPolicy", "alarmTopicKey"}


def test_the_stack_says_the_same_of_its_arns(template, lean, every_option):
    assert template.warnings == {}
    assert "sns:Publish to cloudwatch.amazonaws.com" in lean.warnings["alarmTopicPolicy"]
    assert "give its key, as alarmTopicKeyArn" in lean.warnings["alarmTopicKey"]
    assert every_option.warnings.keys() == {"alarmTopicPolicy", "alarmTopicKeyPolicy"}
    assert "kms:Decrypt to cloudwatch" in every_option.warnings["alarmTopicKeyPolicy"]
    assert not every_option.of_type("SNS::TopicPolicy")


def test_the_construct_refuses_a_topic_that_no_alarm_could_reach(empty_stack):
    def encrypted(name, alias):
        key = kms.Alias.from_alias_name(empty_stack, f"{name}Key", alias)
        return sns.Topic(empty_stack, name, master_key=key)

    fifo, arn = "alarm_topic: must be a standard", f"arn:{Aws.PARTITION}:sns:{Aws.REGION}:1:a.fifo"
    refused = [
        (sns.Topic(empty_stack, "Fifo", fifo=True), fifo),
        (sns.Topic.from_topic_arn(empty_stack, "Imported", arn), fifo),
        (
            encrypted("Managed", "alias/aws/sns"),
            "alarm_topic: CloudWatch cannot use a key that AWS",
        ),
        (encrypted("Aliased", "alias/ours"), "alarm_topic_key: give the topic's key itself"),
    ]
    for number, (topic, cause) in enumerate(refused):
        with pytest.raises(BadSetting, match=cause):
            ResponseFeedback(empty_stack, f"F{number}", host_api_url=HOST, alarm_topic=topic)


@pytest.mark.parametrize(
    ("context", "cause"),
    [
        ({"alarmTopicArn": f" {TOPIC}.fifo "}, "alarmTopicArn: must be a standard topic"),
        ({"alarmTopicKeyArn": "alias/aws/sns"}, "CloudWatch cannot use a key that AWS manages"),
        ({"alarmTopicKeyArn": "arn:aws:kms:us-east-1:1:alias/ours"}, "and not its alias"),
    ],
)
def test_and_so_does_the_stack(context, cause):
    with pytest.raises(BadSetting, match=cause):
        read_settings(({"alarmTopicArn": TOPIC} | context).get)


def on_silence(template):
    """Each alarm that fires with no data, by the schedule that it waits for."""
    resources, rules = template.json["Resources"], template.of_type("Events::Rule")
    found = {}
    for name, alarm in template.of_type("CloudWatch::Alarm").items():
        if alarm["TreatMissingData"] != "notBreaching":
            (rule,) = rules.keys() & resources[name]["DependsOn"]
            found[rule.split("Schedule")[0]] = alarm
    return found


def test_the_first_deploy_raises_no_alarm_and_a_schedule_that_never_runs_does(template, lean):
    by_name = {one.name: one for one in SCHEDULES}
    assert on_silence(template).keys() == by_name.keys()
    assert on_silence(lean).keys() == by_name.keys() - {"Stamp"}
    for name, alarm in [*on_silence(template).items(), *on_silence(lean).items()]:
        every, timeout = by_name[name].every.total_seconds(), by_name[name].timeout.total_seconds()
        waits = 60 * alarm["WarmUpConfiguration"]["WarmUpPeriodDurationInMinutes"]
        assert alarm["EvaluationPeriods"] * every + timeout < waits <= 4 * every
        assert alarm["TreatMissingData"] == "breaching"
