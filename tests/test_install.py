"""Install the command in an empty environment outside the checkout, and follow the demo."""

import json
import os
import re
import shlex
from subprocess import PIPE

import pytest
import urllib3

from response_feedback.settings import TABLE_VARIABLE
from response_feedback_cli.local.dynamodb import turn_on_ttl
from tests.support.client import signed_in
from tests.support.installing import as_a_repository, install, wheel_of
from tests.support.project import ROOT, announced_url, run, running


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return as_a_repository(tmp_path_factory.mktemp("repository"))


def test_installed_from_git_the_table_commands_need_no_extra(repository, tmp_path, table):
    command = install(tmp_path, f"response-feedback @ git+{repository.as_uri()}")
    table.add_cost(3, "full")
    table.add_thumb()
    turn_on_ttl(table.resource)

    reports = ("snapshot --to files", "report --snapshot files", "report --html", "export")
    for line in ("--help", *reports, "doctor", "backfill", "reconcile"):
        assert run(command, *line.split(), cwd=tmp_path).stdout
    assert "to erase: 1" in run(command, "erase", "--user=user-1", cwd=tmp_path).stdout
    assert "[local] extra" in run(command, "demo", cwd=tmp_path, check=False).stderr


def test_installed_from_a_wheel_the_demo_works_pages_included(repository, tmp_path):
    command = install(tmp_path, f"response-feedback[local] @ {wheel_of(repository, tmp_path)}")

    with running(command, "demo", "--port=0", stdout=PIPE, cwd=tmp_path) as demo:
        url, printed = announced_url(demo), [demo.stdout.readline()]
        while not printed[-1].startswith("export"):
            printed.append(demo.stdout.readline())
        told = []
        while sum("#/rollouts?name=" in line for line in told) < 2:
            told.append(demo.stdout.readline() or pytest.fail("The demo stopped."))
        put, messages, profile, fleet, withdrawn = (
            run("sh", "-c", line).stdout for line in printed if line.startswith("curl")
        )
        files = [f"/src/{path.name}" for path in (ROOT / "web/src").iterdir()]
        files += [f"/{path.name}" for path in (ROOT / "web/pages").iterdir()]
        example = [ROOT / "examples/own-app/try_it.py", f"--api={url}/api", "--user=admin"]
        exported = dict(one.split("=", 1) for one in shlex.split(printed[-1])[1:])
        as_admin = os.environ | exported | {"AUTHORIZATION": "BFF admin"}
        table = f"--table={exported[TABLE_VARIABLE]}"
        tried = run(command.with_name("python"), *example, table, env=as_admin).stdout
        statuses = {
            urllib3.request("GET", url + path).status for path in ["/", "/admin.html", *files]
        }
        thumbs = urllib3.request(
            "GET", f"{url}/api/sessions/travel-policy/feedback", headers=signed_in("user-1")
        )

    assert [line.split(": ")[1] for line in told if "The topic was told" in line] == [
        "cheaper-model was kept\n",
        "cheapest-model was rolled back\n",
    ]
    assert json.loads(messages)["messages"][3]["metadata"]["feedback"] == json.loads(put)
    assert json.loads(profile)["feedback"]["byTurnClass"]["digestOnly"]["down"] == 1
    assert re.match(r"HTTP/\S+ 204", withdrawn)
    assert "3" not in thumbs.json()["feedback"]
    assert statuses == {200}
    assert "1 down of 1, $0.00204 an answer" in tried
    verdicts = {one["arm"]: one["verdict"] for one in json.loads(fleet)["findings"]}
    planted = {"digestOnly": "worse", "synthetic-small": "noWorse", "2.5.0": "unclear"}
    assert verdicts.items() >= planted.items()
    traffic = json.loads(fleet)["traffic"]
    assert 0 < traffic["retryRate"]["value"] < traffic["ratedShare"]["value"] < 1
    assert traffic["costUsd"] < traffic["totalUsd"]
