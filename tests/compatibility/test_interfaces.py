"""What a client, a shell script or a deployment that was written for a release relies on."""

import json

import pytest

from scripts.write_openapi import openapi
from tests.compatibility.comparing import ask
from tests.support.project import ROOT
from tests.support.releases import FIRST, SECOND, Release

TODAY = Release(ROOT)
# A request may come to accept more than it did. test_thumbs.py pins what it accepts.
FREE_TO_CHANGE = {"description", "summary", "title", "version", "pattern"}
WAYS_TO_DEPLOY = {FIRST: ["usual"], SECOND: ["usual", "every option", "construct"]}


def missing_from(new, old, place=""):
    """Where `new` has dropped or changed something that `old` says."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - FREE_TO_CHANGE:
            yield from missing_from(new.get(key), old[key], f"{place}/{key}")
    elif isinstance(old, list) and isinstance(new, list):
        for item in old:
            if all(list(missing_from(candidate, item)) for candidate in new):
                yield f"{place}: {item}"
    elif new != old:
        yield place


def promised_by(release):
    """Its OpenAPI file, less what has been widened since."""
    document = json.loads((release.folder / "docs/openapi.json").read_text())
    # A window is in UTC only unless the caller or the deployer names a zone.
    document["components"]["schemas"]["Window"]["properties"]["timezone"] = {"type": "string"}
    for parameter in parameters_of(document).values():
        if parameter["name"] in ("from", "to"):
            del parameter["schema"]  # It takes a moment as well as a date.
        if parameter["name"] == "messageId":
            parameter["schema"] = {"anyOf": [parameter["schema"]]}
    # An id comes back as text only to an app that has sent it as text.
    if listed := document["components"]["schemas"].get("ListedThumb"):
        listed["properties"]["messageId"] = {"anyOf": [listed["properties"]["messageId"]]}
    return document


def parameters_of(document):
    return {
        (method, path, parameter["name"]): parameter
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
        for parameter in operation.get("parameters", ())
    }


def test_the_released_openapi_file_still_holds(released):
    old, new = promised_by(released), openapi()
    assert list(missing_from(new, old)) == []
    for body in ("ThumbChoice", "SignalChoice"):
        required = [one["components"]["schemas"][body]["required"] for one in (old, new)]
        assert required[0] == required[1]


def test_no_released_route_needs_a_new_parameter(released):
    old, new = promised_by(released), openapi()
    needed = {key for key, parameter in parameters_of(new).items() if parameter.get("required")}
    on_old_routes = {key for key in needed if key[0] in old["paths"].get(key[1], ())}
    assert on_old_routes <= parameters_of(old).keys()


def test_that_check_notices_a_lost_field(second):
    new = openapi()
    del new["components"]["schemas"]["Arm"]["properties"]["costN"]
    lost = missing_from(new, promised_by(second))
    assert list(lost) == ["/components/schemas/Arm/properties/costN"]


def test_every_command_keeps_its_flags_and_needs_no_new_one(released):
    old, new = (ask(release, "describe_flags.py") for release in (released, TODAY))
    for command, flags in old.items():
        needed = {flag for flag, one in flags.items() if one.pop("required")}
        assert {flag for flag, one in new[command].items() if one["required"]} <= needed
    assert list(missing_from(new, old)) == []


@pytest.fixture(scope="module")
def todays_stacks():
    return ask(TODAY, "describe_stacks.py", *WAYS_TO_DEPLOY[SECOND])


def test_every_resource_keeps_its_logical_id_and_every_stack_its_outputs(
    released, commit, todays_stacks
):
    """A new id would make a new API, at an address that CloudFront does not point at."""
    old = ask(released, "describe_stacks.py", *WAYS_TO_DEPLOY[commit])
    for way, stacks in old.items():
        assert stacks
        for name, stack in stacks.items():
            today = todays_stacks[way][name]
            lost = stack["resources"].items() - today["resources"].items()
            # A layer's version holds no data, is not exposed, and is replaced at every change.
            assert {kind for _, kind in lost} <= {"AWS::Lambda::LayerVersion"}, lost
            assert today["outputs"].items() >= stack["outputs"].items()
