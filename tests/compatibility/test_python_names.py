"""The public names of docs/compatibility.md, each really imported from the release and today."""

import json
import os
from unittest import mock

import griffe
import pytest

from response_feedback.settings import TABLE_VARIABLE
from tests.compatibility.comparing import ask
from tests.support.project import ROOT
from tests.support.releases import FIRST, SECOND, Release

PACKAGES = {
    "response_feedback": "layers/shared",
    "response_feedback_cli": "cli",
    "handlers": ".",
    "stacks": ".",
}
CONSTRUCT = "response_feedback_cdk:ResponseFeedback"
CONSTRUCTS_MEMBERS = {
    *("api", "functions", "alarms", "dashboard", "table"),
    *("bucket", "athena_database", "grant_record"),
}
OF_THE_SECOND = [
    CONSTRUCT,
    "response_feedback_cdk:ResponseFeedbackProps",
    "response_feedback_cdk:BadSetting",
    "response_feedback.recorder:Recorder",
    "response_feedback.recorder:ModelCall",
    "response_feedback.recorder:InvalidInput",
    "response_feedback.recorder:TableUnavailable",
]
# Where the second release told programs to find names of the first.
MOVED_TO = [
    "response_feedback.jobs:Access",
    "response_feedback.jobs:Route",
    "response_feedback.jobs:ROUTES",
    "response_feedback.pages.scripts:web_folder",
    "response_feedback.rules.calls:Call",
    "response_feedback.rules.fleet.finding_models:Difference",
    "response_feedback.rules.fleet.tallies:Vote",
    "response_feedback.rules.turn_facts:Turn",
    "response_feedback.rules.turn_facts:TurnClass",
    "response_feedback.services.budget:Budget",
    "response_feedback.services.budget:IN_A_REQUEST",
    "response_feedback.services.budget:UNLIMITED",
    "response_feedback.services.live_thumbs:JOINS_AT_ONCE",
    "response_feedback.table.stamp_codec:encode_turn",
]
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def defined_in(module):
    """The module itself, and each name that it defines without a leading underscore."""
    yield f"{module.path}:"
    for name, member in module.members.items():
        if member.is_alias or name.startswith("_"):
            continue
        if member.is_module:
            yield from defined_in(member)
        else:
            yield f"{module.path}:{name}"


def described(release, names):
    # A handler reads its settings when it is imported. Nothing is called.
    with mock.patch.dict(os.environ, {TABLE_VARIABLE: "any", "HOST_API_URL": "http://127.0.0.1"}):
        return ask(release, "describe_names.py", input=json.dumps(names))


@pytest.fixture(scope="module")
def then(releases):
    first = releases[FIRST]
    modules = [
        griffe.load(package, search_paths=[first.folder / folder], try_relative_path=False)
        for package, folder in PACKAGES.items()
    ]
    names = [name for module in modules for name in defined_in(module)]
    found = {FIRST: described(first, names), SECOND: described(releases[SECOND], OF_THE_SECOND)}
    assert (found[FIRST].keys(), found[SECOND].keys()) == (set(names), set(OF_THE_SECOND))
    members = found[SECOND][CONSTRUCT]["members"]
    found[SECOND][CONSTRUCT]["members"] = {name: members[name] for name in CONSTRUCTS_MEMBERS}
    return found


@pytest.fixture(scope="module")
def today(then):
    return described(Release(ROOT), [*then[FIRST], *then[SECOND], *MOVED_TO])


def calls_that_break(old, new):
    """Why a call that fitted the old parameters might not fit the new, or would mean otherwise."""
    if old is None:
        return
    if new is None:
        yield "cannot be called"
        return
    by_name = {one["name"]: one for one in new}
    for place, was in enumerate(old):
        now = by_name.pop(was["name"], None)
        if now is None:
            yield f"lost {was['name']}"
        elif was["kind"] in BY_POSITION and (now["kind"], new.index(now)) != (was["kind"], place):
            yield f"moved {was['name']}"
        elif was["is_optional"] and not (now["is_optional"] and now["default"] == was["default"]):
            yield f"changed the default of {was['name']}"
    yield from (f"now needs {name}" for name, one in by_name.items() if not one["is_optional"])


def breakages(old, new):
    for name, was in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        for why in calls_that_break(was["parameters"], new[name]["parameters"]):
            yield f"{name} {why}"
        members = new[name].get("members", {})
        for member, parameters in was.get("members", {}).items():
            if member not in members:
                yield f"{name}.{member} is gone"
            else:
                for why in calls_that_break(parameters, members[member]):
                    yield f"{name}.{member} {why}"


def test_every_public_name_still_imports_and_takes_the_same_calls(then, today, commit):
    assert list(breakages(then[commit], today)) == []


def test_a_name_that_moved_still_imports_from_where_it_moved_to(today):
    assert [name for name in MOVED_TO if name not in today] == []


def test_that_check_notices_a_lost_name_and_a_reordered_record(then):
    record, error = "response_feedback.rules.thumbs:MessageRef", "response_feedback.errors:"
    changed = {name: one for name, one in then[FIRST].items() if name != error}
    changed[record] = changed[record] | {"parameters": changed[record]["parameters"][::-1]}
    assert set(breakages(then[FIRST], changed)) == {
        f"{error} is gone",
        f"{record} moved user_id",
        f"{record} moved index",
    }
