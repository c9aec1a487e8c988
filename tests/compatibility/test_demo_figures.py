"""Today's code gives 0.3.0's figures, on the tables and the snapshot of that release's demo."""

import json
import os
from copy import deepcopy
from functools import partial
from itertools import product
from unittest import mock

import pytest

from response_feedback.table.client import FOR_PAGES, IN_A_REQUEST, shared_client
from response_feedback_cli.demo.quick_reports import with_quick_reports
from response_feedback_cli.local.dynamodb import emulated_dynamodb
from response_feedback_cli.local.server import serving
from response_feedback_cli.main import main
from tests.compatibility.comparing import differences
from tests.support.client import Client
from tests.support.frozen import restored
from tests.support.host import ScriptedHost

pytestmark = pytest.mark.slow

ROLLOUT = {"dimension": "variant", "control": "control", "candidate": "small", "from": "2026-05-27"}
ANALYSES = {
    "report": lambda api: api.fleet(),
    "filtered report": lambda api: api.fleet(days=14, model="synthetic-small"),
    "decision": lambda api: api.decision(**ROLLOUT),
    "watch": lambda api: api.watch(),
    "list": lambda api: api.answers(reason="wrong", limit=1000),
    "sample": lambda api: api.answers(sample=20, seed="7"),
    "authors": lambda api: api.agent("research"),
}
about = partial(pytest.approx, abs=0.01)


def corrected(reply, source):
    """Apply to a reply of 0.3.0 each correction that CHANGELOG.md lists, and nothing else."""
    reply = deepcopy(reply)
    for arms in reply.get("arms", {}).values():
        for arm in arms:
            del arm["verdict"], arm["thumbsNeeded"], arm["costDifferenceUsd"]
    if "daily" in reply:
        for point in (reply["overall"], *reply["daily"], *(reply["weekly"] or ())):
            point["downRate"] = point.pop("cappedDownRate")
            point["low"], point["high"] = point.pop("cappedLow"), point.pop("cappedHigh")
    for one in reply.get("findings", ()):
        if one["dimension"] == "appVersion" and (one["short"] or {}).get("arm") == one["reference"]:
            # An app version that was replaced is no longer asked for more thumbs.
            one["sentence"] = one["sentence"].partition(f'"{one["reference"]}" needs')[0]
            del one["short"], one["thumbsNeeded"]
    if "drops" in reply:
        del reply["drops"], reply["dropped"]
    if source == "no snapshot":
        _say_that_the_hosts_answers_were_not_read(reply)
    else:
        _cap_the_users_of_guardrails_and_ask_for_proof(reply)
    return reply


class AnyOf(tuple):
    __hash__ = None

    def __ne__(self, other):
        return other not in self


def _cap_the_users_of_guardrails_and_ask_for_proof(reply):
    for verdict in (reply, *reply.get("findings", ())):
        for guardrail in (one for one in verdict.get("guardrails", ()) if one["difference"]):
            guardrail["difference"] = {"value": about(guardrail["difference"]["value"])}
            for side in (guardrail["ofCandidate"], guardrail["ofControl"]):
                side["rate"] = about(side["rate"])
            if guardrail["status"] == "holds":
                guardrail["status"] = AnyOf(("holds", "unclear"))


def _say_that_the_hosts_answers_were_not_read(reply):
    for verdict in (reply, *reply.get("findings", ())):
        for guardrail in verdict.get("guardrails", ()):
            assert guardrail["status"] == "notTracked"
            guardrail["status"] = "notRead"
        if verdict.get("verdict") == "noWorse":
            del verdict["sentence"]  # It now says that it rests on thumbs alone.
    if reply.get("decision") == "keep":
        for day in (reply, *reply["history"]):
            day["decision"] = day["decision"].replace("keep", "wait")
        reply["obstacle"], reply["warnings"] = {"code": "notRead"}, [{"code": "notRead"}]
        del reply["sentence"]


@pytest.fixture(scope="module")
def then(tmp_path_factory):
    """The demo's data is on the emulator, and this gives the replies that 0.3.0 made of it."""
    with (
        mock.patch.dict(os.environ),
        # The emulator answers one call at a time, and looks at every row for each.
        mock.patch.object(IN_A_REQUEST, "read_timeout", 60),
        mock.patch.object(FOR_PAGES, "read_timeout", 60),
        emulated_dynamodb(with_quick_reports),
        restored("0.3.0-demo", tmp_path_factory.mktemp("demo")) as frozen,
        serving(ScriptedHost(frozen.table.resource).app) as os.environ["HOST_API_URL"],
    ):
        shared_client.cache_clear()  # An earlier test's client has the wrong address.
        yield frozen.replies
    shared_client.cache_clear()


@pytest.mark.parametrize(
    ("analysis", "source"),
    [
        *product(["report", "decision", "watch"], ["snapshot", "no snapshot"]),
        *product(["filtered report", "sample", "authors"], ["snapshot"]),
        ("list", "no snapshot"),
    ],
)
def test_the_figures_are_the_same(then, analysis, source):
    today = ANALYSES[analysis](Client() if source == "snapshot" else Client(SNAPSHOT_URL=""))
    assert today.status_code == 200, today.text
    expected = corrected(then[f"{analysis}, {source}"], source)
    assert list(differences(today.json, expected)) == []


def test_its_open_and_its_ended_incident_open_whole(then):
    today = Client().call("GET", "/admin/feedback/incidents", user="admin").json
    assert [(one["id"], one["state"]) for one in today["incidents"]] == [
        (2, "open"),
        (1, "recovered"),
    ]
    assert list(differences(today, then["incidents"])) == []


@pytest.mark.parametrize(
    ("name", "state", "failures"),
    [("cheaper-model", "kept", "holds"), ("cheapest-model", "rolledBack", "breached")],
)
def test_its_ended_rollouts_open_whole_with_their_guardrails(then, capfd, name, state, failures):
    # The route would leave the saving out if a busy machine took too long to count it.
    main(["rollout", "status", name, "--json"])
    today = json.loads(capfd.readouterr().out)
    statuses = {one["measure"]: one["status"] for one in today["decision"]["guardrails"]}
    assert (today["state"], statuses["failed"]) == (state, failures)
    expected = deepcopy(then[f"rollouts/{name}"])
    # That nobody rated a rollout's sides is no longer a warning.
    warnings = expected["decision"]["warnings"]
    warnings[:] = [one for one in warnings if one["code"] != "unknownArm"]
    assert list(differences(today, expected)) == []


def test_the_comparison_notices_a_changed_a_lost_and_a_shortened_figure():
    then = {"rate": 0.25, "n": None, "days": [1, 2], "guardrails": [{"measure": "a", "n": 1}]}
    today = {"rate": 0.2501, "new": 1, "days": [1], "guardrails": [{"measure": "b", "n": 1}]}
    assert list(differences(today, then)) == [
        "/rate is 0.2501, and was 0.25",
        "/n is gone",
        "/days has 1 items, and had 2",
        "/guardrails/a is gone",
    ]
