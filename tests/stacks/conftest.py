"""A synth takes seconds, so tests share these few. Add a setting to one before you add another."""

import json
import re
from functools import cache
from pathlib import Path

import pytest
from aws_cdk import App, Environment, NestedStack, Stack

from app import build
from stacks import ResponseFeedback
from tests.support.cloud import emulated_cloud

HOST = "https://chat.example.com/host-api"
KEY = "arn:aws:kms:us-east-1:123456789012:key/1234"
TOPIC = "arn:aws:sns:us-east-1:123456789012:alarms"
TOPIC_KEY = "arn:aws:kms:us-east-1:123456789012:key/5678"
ENV = Environment(account="123456789012", region="eu-west-1")
NO_BUNDLING = {"aws:cdk:bundling-stacks": []}
EVERY_FUNCTION = {
    "tableName": "sessions",
    "jwtIssuer": "https://issuer.example.com",
    "jwtAudience": "chat",
}


def listed(one_or_many):
    return one_or_many if isinstance(one_or_many, list) else [one_or_many]


class Template:
    def __init__(self, path, assembly=None):
        self.path = path
        self._assembly = assembly
        self.json = json.loads(path.read_text())

    @property
    def warnings(self):
        """Ours, by their ids."""
        said = (one.entry.data for stack in self._assembly.stacks for one in stack.messages)
        found = (re.fullmatch(r"(.*) \[ack: response-feedback:(\w+)\]", text) for text in said)
        return {one[2]: one[1] for one in found if one}

    def alarms(self):
        """By their names in the runbook."""
        found = self.of_type("CloudWatch::Alarm").values()
        return {one["AlarmDescription"].split(" See ")[1].split()[0]: one for one in found}

    def of_type(self, kind):
        resources = self.json["Resources"].items()
        return {name: one["Properties"] for name, one in resources if one["Type"] == f"AWS::{kind}"}

    def functions(self):
        """Ours, without the one with which CDK empties a sandbox's bucket."""
        found = (one for one in self.of_type("Lambda::Function").values() if "Layers" in one)
        return {one["Handler"].removesuffix(".lambda_handler"): one for one in found}

    def variable(self, name):
        """Its value in each function that has it."""
        given = {key: one["Environment"]["Variables"] for key, one in self.functions().items()}
        return {function: values[name] for function, values in given.items() if name in values}

    def statements(self, function):
        role = {"Ref": self.functions()[function]["Role"]["Fn::GetAtt"][0]}
        (policy,) = (one for one in self.of_type("IAM::Policy").values() if one["Roles"] == [role])
        return policy["PolicyDocument"]["Statement"]

    def on_the_apps_table(self, function):
        on_tables = (one for one in self.statements(function) if "dynamodb:" in str(one["Action"]))
        return [one for one in on_tables if "StateTable" not in str(one["Resource"])]

    def table_calls(self, function):
        """The (operation, index) pairs that the function's role allows."""
        return {
            (action.removeprefix("dynamodb:"), index or None)
            for statement in self.on_the_apps_table(function)
            for action in listed(statement["Action"])
            for index in [statement["Resource"]["Fn::Join"][1][-1].partition("/index/")[2]]
        }


def new_stack(folder):
    return Stack(App(outdir=str(folder), context=NO_BUNDLING), "Chat", env=ENV)


def synthesized(stack):
    assembly = stack.node.root.synth()
    return Template(Path(assembly.directory) / stack.template_file, assembly)


@pytest.fixture
def empty_stack(tmp_path):
    return new_stack(tmp_path)


@pytest.fixture(scope="session")
def synth(tmp_path_factory):
    """Synthesize without building the layer. cdk-nag runs, and fails the synth."""

    @cache
    def with_context(**context):
        folder = tmp_path_factory.mktemp("cdk.out")
        assembly = build(App(outdir=str(folder), context=context | NO_BUNDLING)).synth()
        return Template(folder / "ResponseFeedback.template.json", assembly)

    return with_context


@pytest.fixture
def template(synth):
    return synth(tableName="sessions", hostApiUrl=HOST)


@pytest.fixture
def without_snapshot_or_watch(synth):
    off = {"allAnswers": "false", "qualityWatch": "false"}
    return synth(tableName="sessions", hostApiUrl=HOST, alarmTopicArn=TOPIC, **off)


@pytest.fixture
def lean(synth):
    """It also lacks the two required settings."""
    return synth(monitoring=" Lean ", alarmTopicArn=TOPIC, athenaDatabase="Thumbs_2")


@pytest.fixture
def every_option(synth):
    return synth(
        sandbox="true",
        jwtIssuer="https://issuer.example.com",
        jwtAudience="chat",
        allowedOrigins="https://a.example, https://b.example",
        architecture="X86_64",
        feedbackEnabled=False,
        tableKeyArn=KEY,
        alarmTopicArn=TOPIC,
        alarmTopicKeyArn=TOPIC_KEY,
        messageFormat="Chat",
        dimensions="build=build",
        timeZone="America/Boise",
        athenaDatabase="None",
    )


@pytest.fixture
def sandbox(every_option):
    return Template(every_option.path.with_name("ResponseFeedbackSandbox.template.json"))


@pytest.fixture(scope="session")
def two_in_one_stack(tmp_path_factory, synth):
    """It asks for `synth` only to share a process with the other templates."""
    # Nested, because such a stack's name is a token, which makes names harder to keep apart.
    stack = NestedStack(new_stack(tmp_path_factory.mktemp("cdk.out")), "Inner")
    # These differ only in what a Glue database's name cannot hold.
    for name in ("Feedback", "Feedback ü."):
        ResponseFeedback(stack, name, host_api_url=HOST)
    return synthesized(stack)


@pytest.fixture
def every_function(synth):
    return synth(**EVERY_FUNCTION)


@pytest.fixture(scope="session")
def started_cloud(tmp_path_factory):
    with emulated_cloud(tmp_path_factory.mktemp("ministack")) as started:
        yield started


@pytest.fixture
def cloud(started_cloud):
    """For this test, every AWS client and every program goes to the emulator."""
    with started_cloud.in_use():
        yield started_cloud
