"""Put the roles' policies and the requests that the functions really make to an IAM evaluator.

The evaluator is given the condition keys as DynamoDB's guide describes them. AWS itself is untried.
"""

import json
import os
import re
import sys

import pytest

from response_feedback.jobs import JOBS
from tests.stacks.conftest import EVERY_FUNCTION
from tests.support.project import ROOT, run

TABLE = "arn:aws:dynamodb:us-east-1:123456789012:table/sessions"
PSEUDO_PARAMETERS = {
    "AWS::Partition": "aws",
    "AWS::Region": "us-east-1",
    "AWS::AccountId": "123456789012",
}
# Only a click behaves differently when it is confined, so its tests run again, and must still pass.
# The last file takes every job down its longest path.
REPLAYED = [
    *(f"tests/clicks/test_{name}.py" for name in ("thumbs", "counters", "signals")),
    "tests/api/test_declared_calls.py",
]
# These make no call, or only calls that the others make too. `[]` is the run with no dimension.
LEFT_OUT = """
    is_422 plain_digits reach_into_a_key no_number body_limit the_codec preview kill_switch
    only_false no_table outage each_reason wrong_clock one_spelling punctuation readers_ no_others[]
"""
KEY = {"PK": {"S": "USER#u"}, "SK": {"S": "S#s"}}


def as_iam_sees(operation, request):
    """Only the first step of a path counts as an attribute."""
    texts = " ".join(text for name, text in request.items() if name.endswith("Expression"))
    steps = re.findall(r"(?<!\.)#\w+", texts)
    names = {request["ExpressionAttributeNames"][step] for step in steps} | {
        *request.get("Key", ())
    }
    context = {"dynamodb:Attributes": sorted(names)} if names else {}
    values = request.get("ExpressionAttributeValues", {})
    if partition := request.get("Key", {}).get("PK") or values.get(":partition"):
        context["dynamodb:LeadingKeys"] = [partition["S"]]
    if operation in ("UpdateItem", "DeleteItem"):
        # Taken strictly, in case AWS counts the row that a failed condition returns.
        asked = request.get("ReturnValuesOnConditionCheckFailure") or request.get("ReturnValues")
        context["dynamodb:ReturnValues"] = asked or "NONE"
    elif operation != "DescribeTable":
        implied = "SPECIFIC_ATTRIBUTES" if "ProjectionExpression" in request else "ALL_ATTRIBUTES"
        context["dynamodb:Select"] = request.get("Select", implied)
    resource = f"{TABLE}/index/{request['IndexName']}" if "IndexName" in request else TABLE
    return {"action": f"dynamodb:{operation}", "resource": resource, "context": context}


def policy_of(template, function):
    def resolved(statement):
        parts = statement["Resource"]["Fn::Join"][1]
        arn = "".join(
            one if isinstance(one, str) else PSEUDO_PARAMETERS[one["Ref"]] for one in parts
        )
        return statement | {"Resource": arn}

    on_table = template.on_the_apps_table(function)
    return {"Version": "2012-10-17", "Statement": list(map(resolved, on_table))}


def allowed(asked):
    done = run("node", ROOT / "tests/tools/evaluate-policies.js", input=json.dumps(asked))
    outcomes = json.loads(done.stdout)
    assert not any(one["ignored"] for one in outcomes)
    return [one["decision"] == "Allowed" for one in outcomes]


@pytest.fixture
def confined(synth):
    return synth(**EVERY_FUNCTION, confineAttributes=True, dimensions="variant=experiment.variant")


def test_every_request_that_the_functions_make_is_allowed(confined, tmp_path):
    requests = tmp_path / "requests.jsonl"
    plugin = ["-p", "tests.support.record_requests", "-p", "no:cacheprovider"]
    plugin += ["--disable-plugin-autoload", "-p", "xdist"]  # The others take seconds to load.
    quiet = ["-q", "--tb=short", "--show-capture=no", f"--basetemp={tmp_path / 'run'}"]
    chosen = [*REPLAYED, "-k", f"not ({' or '.join(LEFT_OUT.split())})"]
    environment = os.environ | {"REQUESTS_FILE": str(requests)}
    run(sys.executable, "-m", "pytest", *plugin, *quiet, *chosen, env=environment)

    asked, functions = {}, set()
    for function, _, *call in map(json.loads, requests.read_text().splitlines()):
        seen = as_iam_sees(*call)
        asked[function, json.dumps(seen)] = seen | {"policy": policy_of(confined, function)}
        functions.add(function)

    assert functions == {job.function for job in JOBS if job.table_calls}
    decisions = zip(asked, allowed(list(asked.values())), strict=True)
    assert [request for request, is_allowed in decisions if not is_allowed] == []


def ways_to_reach(attribute):
    names = {"ExpressionAttributeNames": {"#a": attribute}}
    read = {"ProjectionExpression": "#a", **names}
    places = [{}, {"IndexName": "SessionLookupIndex"}, {"IndexName": "UserTimestampIndex"}]
    query = {"ExpressionAttributeValues": {":partition": KEY["PK"]}}
    for projected in (read, {}):
        yield "GetItem", {"Key": KEY, **projected}
        yield "Scan", projected
        yield from (("Query", {**query, **place, **projected}) for place in places)
    yield "UpdateItem", {"Key": KEY, "UpdateExpression": "REMOVE #a", **names}
    yield "DeleteItem", {"Key": KEY, "ConditionExpression": "#a > :guess", **names}
    yield from (("UpdateItem", {"Key": KEY, "ReturnValues": one}) for one in ("ALL_OLD", "ALL_NEW"))


@pytest.mark.parametrize("attribute", ["title", "displayText"])
@pytest.mark.parametrize("is_confined", [True, False])
def test_content_is_denied_to_every_confined_role_and_always_to_the_sweep(
    confined, every_function, attribute, is_confined
):
    template = confined if is_confined else every_function
    functions = {job.function for job in JOBS if job.table_calls}
    asked = [
        as_iam_sees(*way) | {"policy": policy_of(template, function), "function": function}
        for function in functions
        for way in ways_to_reach(attribute)
    ]
    can_reach = {one["function"] for one, yes in zip(asked, allowed(asked), strict=True) if yes}
    assert can_reach == (set() if is_confined else functions - {"sweep_table"})
