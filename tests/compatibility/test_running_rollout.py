"""A rollout that 0.3.0 started is still running, and its answers have that release's keys.

Of its 70 answers, the snapshot has 40 and the stored check counted 60.
"""

import os

import pytest

from response_feedback.recorder import Recorder
from tests.compatibility.comparing import differences
from tests.support.stamper import run_scheduled

pytestmark = pytest.mark.parametrize("archive", ["0.3.0-rollout"])

NAME = "cheaper-model"


@pytest.fixture
def table(frozen):
    return frozen.table


def status(api):
    return api.call("GET", f"/admin/feedback/rollouts/{NAME}", user="admin").json


def answers(rollout):
    return [rollout["stageTraffic"][arm]["answers"] for arm in ("candidate", "control")]


def test_the_run_and_its_stored_check_open_whole(api, frozen):
    today = status(api)
    assert (today["state"], today["share"], answers(today)) == ("running", 0.5, [33, 27])
    assert list(differences(today, frozen.replies["stored"])) == []


@pytest.mark.parametrize("source", ["snapshot", "no snapshot"])
def test_todays_step_sees_every_answer_of_the_run(api, frozen, source):
    assert {row["GSI1PK"].partition("#")[0] for row in frozen.table.rows("C#")} == {"ROLLOUT"}
    if source == "no snapshot":
        del os.environ["SNAPSHOT_URL"]

    assert run_scheduled("step_rollouts")["checked"] == 1

    today, then = status(api), frozen.replies["after a step"]
    assert (today["state"], answers(today)) == ("running", [38, 32])
    names = "difference", "ofCandidate", "ofControl", "guardrails", "saving", "durations"
    figures = {name: then["decision"][name] for name in names}
    assert list(differences(today["decision"], figures)) == []


def test_it_goes_on_with_no_limit_on_cost_or_duration_and_gains_a_lease(api):
    assert status(api)["leaseUntil"] is None
    run_scheduled("step_rollouts")
    today = status(api)
    guardrails = {one["measure"]: one["status"] for one in today["decision"]["guardrails"]}
    assert (today["terms"]["maxDuration"], guardrails["cost"]) == (None, "off")
    assert (today["version"], today["leaseUntil"] > today["checkedAt"]) == (1, True)
    assert "still on 0.3.0" in today["warnings"][0]


def test_todays_recorder_keeps_each_user_on_their_side(table):
    recorder, rows = Recorder(table.resource.name, strict=True), table.rows("C#")
    assert len(rows) == 70
    for row in rows:
        answer = recorder.answer(user_id=row["userId"], session_id="new", message_id=1)
        side = answer.choose(NAME, control="control", candidate="candidate")
        assert row["modelInfo"]["recorded"]["rollouts"] == {NAME: f"1.1.{side}"}
