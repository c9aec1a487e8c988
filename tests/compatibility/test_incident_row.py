"""The incidents' row, as format 1 of the state table first held it, opens in every release."""

import json
from pathlib import Path

from response_feedback.incidents.store import Log

ROW = json.loads(Path(__file__).with_name("incident_row_1.json").read_text())


def filled(stored):
    """A later release may add fields, which are empty in an older incident."""
    if not isinstance(stored, dict):
        return stored
    return {name: filled(value) for name, value in stored.items() if value not in (None, [])}


def test_it_opens_whole_and_closing_one_leaves_the_other_as_it_was(table, command):
    table.state.put_item(Item=ROW | {"body": json.dumps(ROW["body"])})
    assert Log.model_validate(ROW["body"]).incidents[1].baseline.noise.between_days == 0.0025

    closed = command("watch", "--close=2", "--json").json()

    assert (closed["state"], closed["cause"]["arm"]) == ("closed", "2")
    (row,) = table.state.scan()["Items"]
    first = json.loads(row["body"])["incidents"][0]
    assert filled(first) == filled(ROW["body"]["incidents"][0])
