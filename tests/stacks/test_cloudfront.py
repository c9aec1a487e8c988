"""Compile and synthesize the example that deployers paste, then route requests through it."""

import json
import os
from fnmatch import fnmatchcase

import pytest

from response_feedback.jobs import GET_CONSOLE, ROUTES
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
    "/admin/feedback/evaluations/run",
    "/agents/a",
]
OUR_PATHS = [
    route.path.format(sessionId="a-b_1", messageId=0, agentId="a", name="a", action="keep", id=1)
    for route in ROUTES
]


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cloudfront")
    flags = ["--strict", "--skipLibCheck", "--module", "nodenext", "--outDir", folder]
    run(ROOT / "node_modules/.bin/tsc", *flags, "examples/cloudfront/host-stack.ts")
    where = {"CDK_OUTDIR": str(folder), "NODE_PATH": str(ROOT / "node_modules")}
    where["CDK_VALIDATION"] = "false"  # It takes seconds to load.
    run("node", folder / "host-stack.js", env=os.environ | where)
    return json.loads((folder / "Host.template.json").read_text())["Resources"]


@pytest.fixture
def config(resources):
    (site,) = (one for one in resources.values() if one["Type"].endswith("::Distribution"))
    return site["Properties"]["DistributionConfig"]


@pytest.fixture
def answered_by(config):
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


def test_every_added_behaviour_has_the_hosts_headers_and_settings(config):
    *added, hosts = config["CacheBehaviors"]
    assert {"ResponseHeadersPolicyId", "Compress"} <= hosts.keys()
    own = dict.fromkeys(["PathPattern", "TargetOriginId", "FunctionAssociations"])
    (console,) = (one for one in added if one["PathPattern"] == f"/api{GET_CONSOLE.path}")
    added.remove(console)
    assert [behaviour | own for behaviour in added] == [hosts | own] * len(added)
    # Only the console goes without the host's policy, which would block its script.
    assert hosts.keys() - console.keys() == {"ResponseHeadersPolicyId"}


def test_every_added_behaviour_strips_its_prefix_and_sets_the_header(resources, config):
    *added, _ = config["CacheBehaviors"]
    (function,) = {
        association["FunctionARN"]["Fn::GetAtt"][0]
        for behaviour in added
        for association in behaviour["FunctionAssociations"] or [None]
    }
    calls = """for (uri of ["/api/a/b", "/host-api/a/b"]) {
        request = handler({ request: { uri, headers: { "x-forwarded-prefix": { value: "/x" } } } });
        console.log(request.uri, request.headers["x-forwarded-prefix"].value);
    }"""
    code = resources[function]["Properties"]["FunctionCode"]
    assert run("node", "-e", f"{code}\n{calls}").stdout.split() == ["/a/b", "/api"] * 2
