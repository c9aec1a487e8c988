"""A client or a shell script that was written for a release still has its routes and flags.

frozen/interfaces.json lists them as 0.3.0 had them, with "!" after each that was required.
"""

import os

import pytest

from response_feedback.settings import TABLE_VARIABLE, Settings
from response_feedback_cli.main import build_parser
from scripts.commands import leaf_commands
from scripts.write_openapi import openapi
from tests.support.frozen import INTERFACES


def breaks(today, listed):
    """`today` says of each name whether it is required."""
    then = {name.removesuffix("!"): name.endswith("!") for name in listed.split()}
    return [
        *(f"{name} is gone" for name in then if name not in today),
        *(f"{name} is now required" for name in today if today[name] and not then.get(name)),
    ]


@pytest.fixture(scope="module")
def document():
    return openapi()


@pytest.mark.parametrize("route", INTERFACES["routes"])
def test_a_route_keeps_its_parameters_and_needs_no_new_one(document, route):
    method, path = route.split()
    parameters = document["paths"][path][method.lower()].get("parameters", ())
    today = {one["name"]: one.get("required") for one in parameters if one["in"] != "path"}
    assert breaks(today, INTERFACES["routes"][route]) == []


@pytest.mark.parametrize("body", INTERFACES["bodies"])
def test_a_body_keeps_its_fields_and_needs_no_new_one(document, body):
    schema = document["components"]["schemas"][body]
    today = {name: name in schema.get("required", ()) for name in schema["properties"]}
    assert breaks(today, INTERFACES["bodies"][body]) == []


def test_every_command_keeps_its_flags_and_needs_no_new_one():
    os.environ.pop(TABLE_VARIABLE, None)
    parsers = dict(leaf_commands(build_parser()))
    for command, listed in INTERFACES["commands"].items():
        actions = parsers[command]._actions
        today = {flag: one.required for one in actions for flag in one.option_strings}
        assert breaks(today, listed) == [], command


def test_every_variable_is_still_read():
    assert set(INTERFACES["variables"].split()) <= set(map(str.upper, Settings.model_fields))


def test_the_check_notices_a_lost_name_and_a_new_requirement():
    today = {"kept": True, "optional": True, "new": True, "harmless": False}
    assert breaks(today, "kept! optional lost") == [
        "lost is gone",
        "optional is now required",
        "new is now required",
    ]
