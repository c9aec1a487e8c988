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
from tests.support.installing import as_a_repository, install
from tests.support.project import ROOT, announced_url, run, running

# Months of synthetic history take most of its start. tests/test_docs.py reads those.
DEMO_WITH_NO_HISTORY = """
from response_feedback_cli.demo import launch
from response_feedback_cli.main import main
launch._load = launch.watch_until = lambda *_: None
main(["demo", "--port=0"])
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return as_a_repository(tmp_path_factory.mktemp("repository"))


@pytest.fixture(scope="module")
def command(repository, tmp_path_factory):
    return install(
        tmp_path_factory.mktemp("user"), f"response-feedback @ git+{repository.as_uri()}"
    )


def test_installed_from_git_the_table_commands_need_no_extra(command, tmp_path, table):
    table.add_cost(3, "full")
    table.add_thumb()
    turn_on_ttl(table.resource)

    reports = ("snapshot --to files", "report --snapshot files", "report --html", "export")
    for line in ("--help", *reports, "doctor", "backfill", "reconcile"):
        assert run(command, *line.split(), cwd=tmp_path).stdout
    assert "to erase: 1" in run(command, "erase", "--user=user-1", cwd=tmp_path).stdout
    assert "[local] extra" in run(command, "demo", cwd=tmp_path, check=False).stderr


def test_with_its_extra_the_demo_works_pages_included(command, repository, tmp_path):
    """It comes last, because it adds the extra to the same environment."""
    install(command.parents[2], f"response-feedback[local] @ git+{repository.as_uri()}")
    python = command.with_name("python")

    with running(python, "-c", DEMO_WITH_NO_HISTORY, stdout=PIPE, cwd=tmp_path) as demo:
        url, printed = announced_url(demo), [demo.stdout.readline()]
        while not printed[-1].startswith("export"):
            printed.append(demo.stdout.readline())
        put, messages, profile, fleet, withdrawn = (
            run("sh", "-c", line).stdout for line in printed if line.startswith("curl")
        )
        files = [f"/src/{path.name}" for path in (ROOT / "web/src").iterdir()]
        files += [f"/{path.name}" for path in (ROOT / "web/pages").iterdir()]
        example = [ROOT / "examples/own-app/try_it.py", f"--api={url}/api", "--user=admin"]
        exported = dict(one.split("=", 1) for one in shlex.split(printed[-1])[1:])
        as_admin = os.environ | exported | {"AUTHORIZATION": "BFF admin"}
        table = f"--table={exported[TABLE_VARIABLE]}"
        tried = run(python, *example, table, env=as_admin).stdout
        statuses = {
            urllib3.request("GET", url + path).status for path in ["/", "/admin.html", *files]
        }
        thumbs = urllib3.request(
            "GET", f"{url}/api/sessions/travel-policy/feedback", headers=signed_in("user-1")
        )

    assert json.loads(messages)["messages"][3]["metadata"]["feedback"] == json.loads(put)
    assert json.loads(profile)["feedback"]["byTurnClass"]["digestOnly"]["down"] == 1
    assert re.match(r"HTTP/\S+ 204", withdrawn)
    assert "3" not in thumbs.json()["feedback"]
    assert statuses == {200}
    assert "1 down of 1, $0.00204 an answer" in tried
    assert json.loads(fleet)["totals"]["down"] >= 1
