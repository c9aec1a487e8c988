"""Compile and synthesize the example that deployers paste, then route requests through it."""

import json
import os
from fnmatch import fnmatchcase

import pytest

from response_feedback.jobs import ROUTES
from tests.support.project import ROOT, run

HOSTS_OTHER_PATHS = [
    "/auth/session",
    "/users/me/permissions",
    "/chat/stream",
    "/sessions",
    "/sessions/bulk-delete",
    "/sessions/s1",
    "/sessions/feedback",
    "/sessions/messages/metadata",
    "/sessions/s1/metadata",
    "/admin/costs/dashboard",
    "/admin/costs/feedback",
    "/admin/costs/sessions/s1/calls",
    "/admin/feedback/evaluations",
]
OUR_PATHS = [route.path.format(sessionId="a-b_1", messageId=0) for route in ROUTES]


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cloudfront")
    flags = ["--strict", "--skipLibCheck", "--module", "nodenext", "--outDir", folder]
    run(ROOT / "node_modules/.bin/tsc", *flags, "examples/cloudfront/host-stack.ts")
    where = {"CDK_OUTDIR": str(folder), "NODE_PATH": str(ROOT / "node_modules")}
    run("node", folder / "host-stack.js", env=os.environ | where)
    found = json.loads((folder / "Host.template.json").read_text())["Resources"].values()
    return {resource["Type"].split("::")[-1]: resource["Properties"] for resource in found}


@pytest.fixture
def answered_by(resources):
    config = resources["Distribution"]["DistributionConfig"]
    domains = {origin["Id"]: origin["DomainName"] for origin in config["Origins"]}

    def first_match(path):
        # As in CloudFront, fnmatch's "*" crosses slashes.
        behaviour = next(b for b in config["CacheBehaviors"] if fnmatchcase(path, b["PathPattern"]))
        return domains[behaviour["TargetOriginId"]].split(".")[0]

    return first_match


def test_the_patterns_catch_all_our_routes(answered_by):
    assert {answered_by(f"/api{path}") for path in OUR_PATHS} == {"feedback"}


def test_the_patterns_catch_none_of_the_hosts_others(answered_by):
    assert {answered_by(f"/api{path}") for path in HOSTS_OTHER_PATHS} == {"alb"}


def test_host_api_url_never_leads_back_to_us(answered_by):
    assert {answered_by(f"/host-api{path}") for path in OUR_PATHS + HOSTS_OTHER_PATHS} == {"alb"}


def test_every_added_behaviour_strips_its_prefix(resources):
    *added, _ = resources["Distribution"]["DistributionConfig"]["CacheBehaviors"]
    assert all(behaviour["FunctionAssociations"] for behaviour in added)
    calls = "for (uri of ['/api/a/b', '/host-api/a/b']) console.log(handler({request:{uri}}).uri)"
    printed = run("node", "-e", f"{resources['Function']['FunctionCode']}\n{calls}").stdout
    assert printed.split() == ["/a/b", "/a/b"]
