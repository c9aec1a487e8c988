"""Every reader prices and classes a turn whole, from the cost rows or from a stamp."""

import json
import os
import shutil
import sys
from decimal import Decimal

import pytest

from tests.support.project import ROOT, run
from tests.support.rows import ago
from tests.support.stamper import run_stamper


@pytest.fixture(params=["joined live", "stamped"])
def settle(request):
    return run_stamper if request.param == "stamped" else lambda: None


def mean_costs(api, dimension="model", **query):
    return {arm["key"]: arm["meanCostUsd"] for arm in api.fleet(**query).json["arms"][dimension]}


def test_the_model_that_makes_more_calls_costs_more(api, table, settle):
    table.add_turn(1, 0.04, 0.04, 0.04, 0.01, modelInfo={"modelId": "A"})
    table.add_turn(9, 0.05, modelInfo={"modelId": "B"})
    table.add_thumb(7)
    table.add_thumb(9)
    settle()
    assert mean_costs(api) == {"A": 0.13, "B": 0.05}


def test_the_profile_and_the_export_agree_on_a_tool_using_turn(
    api, command, table, session, settle
):
    asks = {"documentReads": {"pages": 4}, "toolCalls": {"PRIVATE": {"calls": 2, "errors": 1}}}
    every = {"tokenUsage": {"inputTokens": 100, "outputTokens": 7}, "outcome": "completed"}
    table.add_turn(1, 0.10, 0.20, 0.05, turn="digestOnly", each=[asks, {}, {}], **every)
    table.add_turn(7, 0.30, 0.40, turn="none")
    table.add_thumb(5, -1, retryMessageId=6)
    settle()

    feedback, exported = api.profile().json["feedback"], command("export", "--json")

    assert (feedback["byTurnClass"]["retrieved"]["down"], feedback["reworkUsd"]) == (1, 1.05)
    facts = {"costUsd": 0.35, "turnClass": "retrieved", "calls": 3, "toolErrors": 1}
    facts |= {"inputTokens": 300, "outputTokens": 21, "durationMs": 9000, "outcome": "completed"}
    assert exported.json().items() >= facts.items()
    assert "PRIVATE" not in exported.out + str(table.rows("F#"))


def test_a_row_that_cannot_be_read_makes_the_cost_unknown(api, table, settle):
    first, *_ = table.add_turn(1, 0.10, 0.20, turn="full")
    table.add(first | {"GSI_SK": "C#not a time"})
    table.add_thumb(3)
    settle()
    assert mean_costs(api, "turnClass") == {"full": None}


def test_a_stamp_does_not_follow_its_thumb_to_a_new_answer_at_that_index(api, table, session):
    table.add_turn(1, 0.50, turn="full", at=ago(days=2))
    table.add_thumb(1, at=ago(days=2))
    run_stamper()
    table.add_turn(1, 0.01, turn="none")
    assert (run_stamper(), mean_costs(api, "turnClass")) == (0, {"full": 0.5})
    api.put(-1, message=1)
    assert mean_costs(api, "turnClass") == {"none": 0.01}


@pytest.fixture
def version_1(table):
    """A turn of $0.35, on whose thumb the first release stamped the last call alone."""
    rows = table.add_turn(1, 0.10, 0.20, 0.05, turn="full")
    stamp = {"answeredAt": rows[-1]["timestamp"], "costUsd": Decimal("0.05"), "turnClass": "full"}
    table.add_thumb(5, turnFacts=stamp | {"agentSwitched": False})
    return rows


def test_an_old_stamp_is_used_only_once_the_cost_rows_are_gone(api, command, table, version_1):
    def costs():
        return mean_costs(api, "turnClass")["full"], command("export", "--json").json()["costUsd"]

    assert costs() == (0.35, 0.35)
    for row in version_1:
        table.remove(row)
    before = table.rows()
    assert (costs(), run_stamper(), table.rows()) == ((0.05, 0.05), 0, before)


@pytest.mark.parametrize("by", ["stamper", "backfill"])
def test_an_old_stamp_is_replaced(command, table, version_1, by):
    run_stamper() if by == "stamper" else command("backfill", "--apply")
    stamp = table.rows("F#")[0]["turnFacts"]
    assert (stamp["version"], stamp["costUsd"]) == (2, Decimal("0.35"))


def test_an_old_stamp_of_an_answer_given_after_the_thumb_is_dropped(api, table):
    (later,) = table.add_turn(1, 0.5)
    table.add_thumb(1, at=ago(days=2), turnFacts={"answeredAt": later["timestamp"]})
    assert api.fleet().json["coverage"]["unjoined"] == 1


NEW_FACT = """
    build: Annotated[
        str | None, Fact("build", label, latest, AsDimension("build", filter_help="One build."))
    ] = None


FACTS = """


def test_one_declaration_gives_a_stamp_an_arm_a_filter_and_a_column(table, tmp_path):
    package = shutil.copytree(
        ROOT / "layers/shared/response_feedback", tmp_path / "response_feedback"
    )
    facts = package / "answers/turn_facts.py"
    facts.write_text(facts.read_text().replace("\n\n\nFACTS = ", NEW_FACT))
    for index, build in ((1, "b1"), (3, "b2")):
        table.add_turn(index, 0.1, build=build)
        table.add_thumb(index)
    script = """
from response_feedback_cli.main import main
main(["backfill", "--apply"])
main(["export", "--json", "--build=b2"])
main(["report", "--json"])
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUNBUFFERED": "1"}
    *_, exported, report = run(sys.executable, "-c", script, env=environment).stdout.split("\n", 3)

    assert [row["turnFacts"]["build"] for row in table.rows("F#")] == ["b1", "b2"]
    assert json.loads(exported)["build"] == "b2"
    assert [arm["key"] for arm in json.loads(report)["arms"]["build"]] == ["b1", "b2"]
