"""Exporting what the list route picks, or all that is held on one person."""

import csv
import json

from tests.support.rows import ago, judged


def lines(result):
    assert result.code == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def test_export_picks_the_thumbs_that_the_route_lists(command, api, table):
    for index in range(10):
        extra = judged(Correctness=1) if index < 2 else {}
        who = {"user": f"user-{index}", "at": ago(hours=index + 1)}
        table.add_thumb(index, 1 if index == 9 else -1, reason="wrong", **who, **extra)
    choices = ["--value", "-1", "--reason=Wrong", "--unjudged", "--sample=4", "--seed=x"]

    exported = lines(command("export", "--json", *choices))

    listed = api.answers(value="-1", reason="wrong", unjudged="true", sample="4", seed="x").json
    assert [line | {"rater": 0} for line in exported] == [
        thumb | {"rater": 0} for thumb in listed["thumbs"]
    ]
    assert listed["sample"] == {"size": 4, "drawnFrom": 7, "users": 4}


def test_one_users_export_has_every_row_of_theirs_and_none_of_anothers(command, table):
    table.add_cost(3, "full", cost=0.02)
    table.add_thumb(1, at=ago(days=366))  # Expired, and not yet deleted.
    table.add_thumb(3, -1, requestedAt=1_700_000_000_000, note="PRIVATE", **judged(Correctness=0))
    table.add_signal(3, "copy")
    table.add_thumb(5, GSI1PK=None, GSI1SK=None)
    table.add_thumb(7, value="PRIVATE")
    table.add_thumb(9, user="user-10")

    result = command("export", "--user", " USER#user-1 ", "--json")

    found = lines(result)
    assert [(line["kind"], line["messageId"], line["count"]) for line in found] == [
        ("thumb", 1, None),
        ("thumb", 3, None),
        ("copy", 3, 1),
        ("thumb", 5, None),
        ("unreadable", 7, None),
    ]
    details = [found[1][name] for name in ("costUsd", "scores", "requestedAt")]
    assert details == [0.02, {"Correctness": 0}, "2023-11-14T22:13:20Z"]
    assert "PRIVATE" not in result.out
    rows = list(csv.DictReader(command("export", "--user=user-1").out.splitlines()))
    assert [json.loads(row["scores"] or "null") for row in rows] == [one["scores"] for one in found]


def test_one_users_export_refuses_a_filter_and_says_when_it_found_nothing(command):
    refused = command("export", "--user=user-1", "--days=7")
    assert (refused.code, refused.out) == (1, "")
    assert "takes no window" in refused.err
    assert "case-sensitive" in command("export", "--user=nobody").err
