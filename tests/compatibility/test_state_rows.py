"""Rows of the state table as format 1 wrote them, from synthetic runs. Never write them anew."""

import json
import os
from pathlib import Path

import pytest

from response_feedback.recorder import Recorder

ROWS = json.loads(Path(__file__).with_name("state_rows_1.json").read_text())


@pytest.fixture(autouse=True)
def _stored(table):
    os.environ["FEEDBACK_DIMENSIONS"] = "variant"  # One of the runs followed it.
    for row in ROWS:
        table.state.put_item(Item=row | {"body": json.dumps(row["body"])})


def test_they_open_whole(command):
    listed = command("rollout", "list", "--json").json()
    shown = {one["name"]: (one["state"], one["decision"]["decision"]) for one in listed["rollouts"]}
    assert (shown, [one.split(".")[0] for one in listed["warnings"]]) == (
        {
            "cheaper-model": ("kept", "keep"),
            "cheapest-model": ("rolledBack", "rollBack"),
            "followed": ("kept", "keep"),
        },
        ["What was saved so far is not known"],  # The table has none of their answers.
    )


def test_an_app_obeys_them_and_a_change_loses_nothing_in_them(command, table):
    answer = Recorder(table.resource.name).answer(user_id="u", session_id="s", message_id=1)
    assert answer.choose("cheaper-model", control="large", candidate="small") == "small"
    assert command("rollout", "roll-back", "followed").code == 0
    key = {"PK": "ROLLOUTS", "SK": "NAME#followed"}
    (before,) = (row["body"] for row in ROWS if row.items() >= key.items())
    after = json.loads(table.state.get_item(Key=key)["Item"]["body"])
    assert after["terms"].items() >= before["terms"].items()
    assert after["history"][:-1] == before["history"]
    assert after["unsent"][:-1] == before["unsent"] != []
