import json
from functools import cache

import pytest
from aws_cdk import App

from app import build
from tests.support.cloud import emulated_cloud

EVERY_FUNCTION = {
    "tableName": "sessions",
    "jwtIssuer": "https://issuer.example.com",
    "jwtAudience": "chat",
}


def listed(one_or_many):
    return one_or_many if isinstance(one_or_many, list) else [one_or_many]


class Template:
    def __init__(self, path):
        self.path = path
        self.json = json.loads(path.read_text())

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


@pytest.fixture(scope="session")
def synth(tmp_path_factory):
    """Synthesize without building the layer. cdk-nag runs, and fails the synth."""

    @cache
    def with_context(**context):
        folder = tmp_path_factory.mktemp("cdk.out")
        build(App(outdir=str(folder), context=context | {"aws:cdk:bundling-stacks": []})).synth()
        return Template(folder / "ResponseFeedback.template.json")

    return with_context


@pytest.fixture
def template(synth):
    return synth(tableName="sessions", hostApiUrl="https://chat.example.com/host-api")


@pytest.fixture
def without_snapshot(synth):
    return synth(tableName="sessions", hostApiUrl="https://chat.example.com", allAnswers="false")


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
