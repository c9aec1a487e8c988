"""The construct in someone else's stack."""

import json
import re
import sys
from pathlib import Path

import pytest
from aws_cdk import App, CfnParameter, Stack
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_sns as sns
from pydantic.alias_generators import to_camel

from app import build
from stacks import BadSetting, ResponseFeedback, ResponseFeedbackProps
from stacks.feedback_stack import FeedbackStack
from stacks.settings import CONTEXT_KEYS, read_settings
from stacks.spelling import check_spelling
from tests.stacks.conftest import ENV, HOST, NO_BUNDLING, new_stack, synthesized
from tests.support.project import ROOT, run

pytestmark = pytest.mark.usefixtures("synth")  # So that they share the templates' process.


@pytest.fixture(scope="module")
def with_the_apps_own(tmp_path_factory):
    stack = new_stack(tmp_path_factory.mktemp("cdk.out"))

    def parameter(name, kind="String"):
        return CfnParameter(stack, name, type=kind)

    key = dynamodb.Attribute(name="PK", type=dynamodb.AttributeType.STRING)
    table = dynamodb.Table(stack, "Rows", partition_key=key, encryption_key=kms.Key(stack, "Key"))
    feedback = ResponseFeedback(
        stack,
        "Feedback",
        table=table,
        alarm_topic=sns.Topic(
            stack, "Topic", enforce_ssl=True, master_key=kms.Key(stack, "TopicKey")
        ),
        host_api_url=f"https://{parameter('Domain').value_as_string}/host-api",
        allowed_origins=parameter("Origins", "CommaDelimitedList").value_as_list,
        requests_per_second=parameter("Rate", "Number").value_as_number,
        minimum_n=parameter("Least", "Number").value_as_number,
        feedback_enabled=parameter("Enabled").value_as_string,
        dimensions={"variant": "experiment.variant"},
        time_zone=parameter("Zone").value_as_string,
        message_requests_per_second=300.0,
        all_answers=False,
    )
    return feedback, synthesized(stack)


def chat_function(stack):
    code = lambda_.Code.from_inline("def handler(event, context): ...")
    runtime = lambda_.Runtime.PYTHON_3_13
    return lambda_.Function(stack, "Chat", runtime=runtime, handler="index.handler", code=code)


@pytest.fixture(scope="module")
def connected(tmp_path_factory):
    """One function is in the construct's own stack, and one is in another."""
    stack = new_stack(tmp_path_factory.mktemp("cdk.out"))
    other = Stack(stack.node.root, "Other", env=ENV)
    feedback = ResponseFeedback(stack, "F", jwt_issuer="https://a.example", jwt_audience=["a", "b"])
    feedback.grant_record(iam.Role(stack, "Server", assumed_by=iam.AccountRootPrincipal()))
    for one in (stack, other):
        feedback.connect(chat_function(one))
    return feedback, {"its own": synthesized(stack), "another": synthesized(other)}


@pytest.fixture
def with_no_table(connected):
    return connected[1]["its own"]


@pytest.fixture(scope="module")
def beside_another_stack(tmp_path_factory):
    other = new_stack(tmp_path_factory.mktemp("cdk.out"))
    url = sns.Topic(other, "Topic").topic_name
    settings = read_settings({"hostApiUrl": f"https://{url}"}.get)
    ours = FeedbackStack(other.node.root, "Ours", settings=settings, table_name=url, env=ENV)
    return synthesized(ours)


def test_every_template_is_valid(
    every_option,
    sandbox,
    lean,
    with_the_apps_own,
    connected,
    two_in_one_stack,
    beside_another_stack,
):
    ours = [every_option, sandbox, lean]
    of_apps = [with_the_apps_own[1], *connected[1].values()]
    every = [*ours, *of_apps, two_in_one_stack, beside_another_stack]
    assert "Token[" not in json.dumps([one.json for one in every])
    cfn_lint = (
        Path(sys.executable).with_name("cfn-lint"),
        "--format=json",
        "--non-zero-exit-code=error",
    )
    found = json.loads(run(*cfn_lint, "--", *(one.path for one in ours + of_apps)).stdout)
    # An app's own resources may have warnings.
    assert [one for one in found if Path(one["Filename"]) in [it.path for it in ours]] == []


def test_it_takes_the_apps_table_key_topic_and_tokens(with_the_apps_own):
    feedback, template = with_the_apps_own

    variables = template.functions()["fleet_report"]["Environment"]["Variables"]
    assert variables["HOST_API_URL"]["Fn::Join"][1] == ["https://", {"Ref": "Domain"}, "/host-api"]
    assert variables["ALLOWED_ORIGINS"] == {"Fn::Join": [",", {"Ref": "Origins"}]}
    assert variables["FEEDBACK_ARM_MINIMUM_N"] == {"Ref": "Least"}
    assert variables["RESPONSE_FEEDBACK_ENABLED"] == {"Ref": "Enabled"}
    assert variables["FEEDBACK_DIMENSIONS"] == "variant=experiment.variant"
    assert variables["FEEDBACK_TIME_ZONE"] == {"Ref": "Zone"}
    (api,) = template.of_type("ApiGatewayV2::Api").values()
    assert api["CorsConfiguration"]["AllowOrigins"] == {"Ref": "Origins"}
    (stage,) = template.of_type("ApiGatewayV2::Stage").values()
    assert stage["DefaultRouteSettings"]["ThrottlingRateLimit"] == {"Ref": "Rate"}
    assert "kms:Decrypt" in [one["Action"] for one in template.statements("put_thumb")]
    assert len(template.of_type("DynamoDB::Table")) == 2  # The app's, and the state's.
    assert feedback.state_table.node.id == "StateTable"
    assert feedback.functions.keys() == template.functions().keys()
    assert {"ServerErrors", "QualityDropped"} <= feedback.alarms.keys()
    assert (feedback.bucket, "Outputs" in template.json) == (None, False)


def test_our_alarms_and_functions_can_use_the_apps_encrypted_topic(with_the_apps_own):
    template = with_the_apps_own[1]
    (topic,), (policy,) = template.of_type("SNS::Topic"), template.of_type("SNS::TopicPolicy")
    (key,) = (name for name in template.of_type("KMS::Key") if name.startswith("TopicKey"))

    for holder in (policy, key):
        assert "cloudwatch.amazonaws.com" in str(template.json["Resources"][holder])
    assert template.alarms()["ServerErrors"]["AlarmActions"] == [{"Ref": topic}]
    (on_key,) = (one for one in template.statements("step_rollouts") if key in str(one["Resource"]))
    assert on_key["Action"] == ["kms:GenerateDataKey*", "kms:Decrypt"]
    only_for = {"kms:EncryptionContext:aws:sns:topicArn": {"Ref": topic}}
    assert (on_key["Condition"], template.warnings) == ({"StringEquals": only_for}, {})


def test_two_share_a_stack_and_no_name(two_in_one_stack):
    template = two_in_one_stack

    def different(kind, name_in):
        return {str(name_in(one)) for one in template.of_type(kind).values()} - {"None"}

    assert len(template.of_type("S3::Bucket")) == 2
    names = different("Glue::Database", lambda one: one["DatabaseInput"]["Name"])
    assert [bool(re.fullmatch("[a-z0-9_]+", name)) for name in names] == [True, True]
    assert len(different("Logs::LogGroup", lambda one: one.get("LogGroupName"))) == 2
    service = "POWERTOOLS_SERVICE_NAME"
    variables = (one.get("Environment") for one in template.of_type("Lambda::Function").values())
    assert len({one["Variables"][service] for one in variables if one}) == 2


def test_with_no_table_it_makes_a_lasting_one_that_the_app_can_record_in(with_no_table):
    template = with_no_table

    ((name, table),) = (
        one for one in template.of_type("DynamoDB::Table").items() if "State" not in one[0]
    )
    assert template.json["Resources"][name]["DeletionPolicy"] == "Retain"
    assert table["PointInTimeRecoverySpecification"] == {"PointInTimeRecoveryEnabled": True}
    assert len(table["GlobalSecondaryIndexes"]) == 2
    (policy,) = (
        one for name, one in template.of_type("IAM::Policy").items() if name.startswith("Server")
    )
    write, read, *signed = policy["PolicyDocument"]["Statement"]
    assert (write["Action"], read["Action"]) == ("dynamodb:UpdateItem", "dynamodb:Query")
    assert ["State" in str(one["Resource"]) for one in (write, read)] == [False, True]
    assert [(one["Action"], one["Resource"]["Fn::Join"][1][-1]) for one in signed] == [
        ("execute-api:Invoke", "/*/POST/answers"),
        ("execute-api:Invoke", "/*/POST/scores"),
        ("execute-api:Invoke", "/*/GET/rollouts/*"),
    ]


@pytest.mark.parametrize("where", ["its own", "another"], ids="in {} stack".format)
def test_connect_gives_a_function_the_grant_and_both_variables(connected, where):
    def chats(kind):
        found = connected[1][where].of_type(kind).items()
        return next(one for name, one in found if name.startswith("Chat"))

    variables = chats("Lambda::Function")["Environment"]["Variables"]
    assert {name: re.search("F(State)?Table", str(one))[0] for name, one in variables.items()} == {
        "FEEDBACK_TABLE": "FTable",
        "FEEDBACK_STATE_TABLE": "FStateTable",
    }
    assert [one["Action"] for one in chats("IAM::Policy")["PolicyDocument"]["Statement"]] == [
        *("dynamodb:UpdateItem", "dynamodb:Query"),
        *["execute-api:Invoke"] * 3,
    ]


def test_connect_says_what_to_do_with_anything_but_a_function(connected, empty_stack):
    role = iam.Role(empty_stack, "Role", assumed_by=iam.AccountRootPrincipal())
    imported = lambda_.Function.from_function_name(empty_stack, "Imported", "chat")
    for wrong in (role, imported, chat_function(empty_stack).add_alias("live"), "chat", None):
        with pytest.raises(BadSetting, match="call grant_record, and set FEEDBACK_TABLE and"):
            connected[0].connect(wrong)


def test_only_a_table_that_it_made_is_said_to_be_ours(with_no_table, with_the_apps_own, template):
    def rows(one):
        resources = one.json["Resources"].values()
        return [row["Properties"] for row in resources if row["Type"] == "Custom::OwnershipRow"]

    assert (rows(with_the_apps_own[1]), rows(template)) == ([], [])
    (row,) = rows(with_no_table)
    assert row["TableName"]["Ref"].startswith("FTable")


def test_the_stack_takes_an_environment_and_tokens(beside_another_stack):
    assert "Fn::ImportValue" in str(beside_another_stack.variable("HOST_API_URL")["put_thumb"])


def test_the_props_cover_every_setting_and_the_docs_name_each():
    as_objects = {"tableName": "table", "tableKeyArn": "tableKey", "alarmTopicArn": "alarmTopic"}
    as_objects["alarmTopicKeyArn"] = "alarmTopicKey"
    settings = {as_objects.get(key, key) for key in CONTEXT_KEYS} - {"stackName", "sandbox"}
    assert set(map(to_camel, ResponseFeedbackProps.__annotations__)) == settings
    docs = (ROOT / "docs/reference/settings.md").read_text()
    assert [key for key in CONTEXT_KEYS if f"`{key}`" not in docs] == []


@pytest.mark.parametrize(
    ("props", "cause"),
    [
        ({}, "Give host_api_url, or jwt_issuer"),
        ({"host_url": HOST}, "Did you mean host_api_url"),
        ({"host_api_url": "chat.example.com"}, "host_api_url: must start with https://"),
        ({"jwt_issuer": HOST}, "jwt_issuer and jwt_audience together"),
        ({"host_api_url": HOST, "dimensions": {"x": "title"}}, "title holds content"),
        ({"host_api_url": HOST, "athena_database": "a-b"}, "athena_database: must be a letter"),
        ({"host_api_url": HOST, "time_zone": "Mountain"}, "time_zone: must be an IANA time zone"),
    ],
)
def test_a_bad_prop_is_named(empty_stack, props, cause):
    with pytest.raises(BadSetting, match=cause):
        ResponseFeedback(empty_stack, "Feedback", **props)


def test_a_dimension_cannot_be_a_token_because_it_could_name_content(empty_stack):
    path = CfnParameter(empty_stack, "Path").value_as_string
    with pytest.raises(BadSetting, match="dimensions: must be known at synth"):
        ResponseFeedback(empty_stack, "Feedback", host_api_url=HOST, dimensions={"x": path})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("alarmTopicARN", "alarmTopicArn"),
        ("alarm-topic-arn", "alarmTopicArn"),
        ("alarmTopic", "alarmTopicArn"),
        ("table", "tableName"),
        ("allAnswer", "allAnswers"),
        ("timezone", "timeZone"),
        ("FEEDBACK_ARM_MINIMUM_N", "minimumN"),
    ],
)
def test_a_misspelt_setting_stops_the_synth_and_names_the_right_one(typed, meant):
    with pytest.raises(BadSetting, match=f"^{typed} is not a setting. Did you mean {meant}"):
        build(App(context=NO_BUNDLING | {typed: "x"}))


def test_other_programs_context_does_not_stop_it():
    keys = ["@aws-cdk/core:x", "cli-telemetry", "acknowledged-issue-numbers", "stage", "team"]
    assert [warning.split()[0] for warning in check_spelling(keys)] == ["stage", "team"]
