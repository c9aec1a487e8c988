"""A deployment of an earlier release keeps its settings, its outputs, its address and its data.

Under a new logical id, CloudFormation would make a new API, table or bucket, and would refuse a
route or a Glue table as a duplicate of the old one.
"""

from aws_cdk import App, Stack

from stacks import ResponseFeedback, ResponseFeedbackProps
from stacks.settings import CONTEXT_KEYS
from tests.stacks.conftest import Template
from tests.support.frozen import INTERFACES

HOST = "https://chat.example.com/host-api"


def lost_ids(template, way):
    return set(INTERFACES["logicalIds"][way]) - template.json["Resources"].keys()


def test_every_setting_is_still_taken():
    assert set(INTERFACES["contextKeys"].split()) <= set(CONTEXT_KEYS)
    assert set(INTERFACES["constructProps"].split()) <= ResponseFeedbackProps.__annotations__.keys()


def test_the_stack_keeps_its_logical_ids_and_its_outputs(template):
    assert lost_ids(template, "stack") == set()
    assert set(INTERFACES["outputs"].split()) <= template.json["Outputs"].keys()


def test_the_sandbox_keeps_its_table(synth):
    folder = synth(sandbox=True, hostApiUrl=HOST).path.parent
    sandbox = Template(folder / "ResponseFeedbackSandbox.template.json")
    assert (lost_ids(sandbox, "sandbox"), "TableName" in sandbox.json["Outputs"]) == (set(), True)


def test_the_construct_keeps_its_logical_ids(tmp_path):
    app = App(outdir=str(tmp_path), context={"aws:cdk:bundling-stacks": []})
    ResponseFeedback(Stack(app, "Chat"), "Feedback", host_api_url=HOST)
    app.synth()
    assert lost_ids(Template(tmp_path / "Chat.template.json"), "construct") == set()
