"""A deployment of an earlier release keeps its settings, its outputs, its address and its data.

Under a new logical id, CloudFormation would make a new API, table or bucket, and would refuse a
route or a Glue table as a duplicate of the old one.
"""

from response_feedback.jobs import DELETE_THUMB, POST_SIGNAL, PUT_THUMB
from stacks import ResponseFeedbackProps
from stacks.settings import CONTEXT_KEYS
from tests.support.frozen import INTERFACES


def lost_ids(template, way):
    return set(INTERFACES["logicalIds"][way]) - template.json["Resources"].keys()


def test_every_setting_is_still_taken():
    assert set(INTERFACES["contextKeys"].split()) <= set(CONTEXT_KEYS)
    assert set(INTERFACES["constructProps"].split()) <= ResponseFeedbackProps.__annotations__.keys()


def test_the_stack_keeps_its_logical_ids_and_its_outputs(template):
    assert lost_ids(template, "stack") == set()
    assert set(INTERFACES["outputs"].split()) <= template.json["Outputs"].keys()


def test_the_sandbox_keeps_its_table(sandbox):
    assert (lost_ids(sandbox, "sandbox"), "TableName" in sandbox.json["Outputs"]) == (set(), True)


def test_the_construct_keeps_its_logical_ids(two_in_one_stack):
    assert lost_ids(two_in_one_stack, "construct") == set()


def test_turning_features_on_keeps_the_address_and_the_data(without_snapshot_or_watch, template):
    before, after = without_snapshot_or_watch.json, template.json
    assert before["Resources"].keys() <= after["Resources"].keys()
    assert before["Outputs"].items() <= after["Outputs"].items()
    for kind in ("ApiGatewayV2::Api", "DynamoDB::Table"):
        assert without_snapshot_or_watch.of_type(kind) == template.of_type(kind)


def test_no_setting_and_no_upgrade_removes_a_route(
    template, every_function, every_option, lean, without_snapshot_or_watch, two_in_one_stack
):
    """The stage would keep the route's throttle, and then refuse every later update."""

    def routes(one):
        return {name: its["RouteKey"] for name, its in one.of_type("ApiGatewayV2::Route").items()}

    for other in (every_function, every_option, lean, without_snapshot_or_watch):
        assert routes(other) == routes(template)
    for one in (template, every_function, two_in_one_stack):
        keys = set(routes(one).values())
        assert INTERFACES["routes"].keys() <= keys
        for name, stage in one.of_type("ApiGatewayV2::Stage").items():
            # A route comes before its throttle, which also mends a stage that 0.3.0 left stuck.
            first = set(map(routes(one).get, one.json["Resources"][name]["DependsOn"]))
            assert stage["RouteSettings"].keys() <= keys <= first
            clicks = {route.key for route in (PUT_THUMB, DELETE_THUMB, POST_SIGNAL)}
            assert not clicks & stage["RouteSettings"].keys()
            assert stage["DefaultRouteSettings"]["ThrottlingRateLimit"] == 100
