"""With token sign-in, an app's own message ids work everywhere, and come back as they were sent."""

import csv
import json

import duckdb
import pytest
import time_machine

from tests.support.client import Client
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.stamper import run_stamper
from tests.support.tokens import TokenClient

IDS = [
    "0B9f6c1e-7d2a-4c55-9e0f-3a1b2c3d4e5f",
    "01JFZ8Q4V3K9W2M7N5P6R8T0XY",
    "msg_01XFDUDYJgAACzvnptvVoYEL",
    "1876543210987654321",
    "0001234567890",
    *("msg-s1-3", "voice:3", "1e3", "3.0", "-1", "copy", "a+b=c@d~", "x" * 128),
]


@pytest.fixture
def answer(block):
    def costing(usd, message_id, **given):
        with block(message_id=message_id, **given) as one:
            one.add(anthropic(), cost_usd=usd)

    return costing


def test_every_route_list_export_and_snapshot_gives_each_id_back(
    answer, token_api, command, table, tmp_path
):
    costs = {message_id: number for number, message_id in enumerate([3, *IDS], start=1)}
    for message_id, usd in costs.items():
        answer(usd, message_id)
        assert token_api.put(-1, message=message_id).status_code == 200
        assert token_api.signal(message=message_id).status_code == 204

    def costs_in(listed):
        return {one["messageId"]: one["costUsd"] for one in listed}

    assert token_api.thumbs().json["feedback"].keys() == set(map(str, costs))
    listed = token_api.messages().json["messages"]
    assert [(one["id"], one["metadata"]["cost"]) for one in listed[1:]] == [*costs.items()][1:]
    assert token_api.profile().json["feedback"]["implicit"]["copied"] == len(costs)
    assert costs_in(token_api.answers().json["thumbs"]) == costs
    assert len(token_api.answers(sample=3).json["thumbs"]) == 1  # They are all one user's.
    assert costs_in(map(json.loads, command("export", "--format=jsonl").out.splitlines())) == costs
    own = [*csv.DictReader(command("export", "--user=user-1").out.splitlines())]
    assert {one["messageId"].removeprefix("'") for one in own} == set(map(str, costs))
    command("snapshot", "--to", tmp_path)
    columns = f"SELECT message_id, message_text_id, cost_usd FROM '{tmp_path}/turns/*.parquet'"
    assert duckdb.sql(f"{columns} WHERE thumb = -1 AND copied ORDER BY cost_usd").fetchall() == [
        (3, None, 1),
        *((None, message_id, costs[message_id]) for message_id in IDS),
    ]

    assert token_api.delete(message=IDS[0]).status_code == 204
    assert table.counts() == (0, len(IDS))
    assert command("erase", "--user=user-1", "--apply").code == 0
    assert (table.rows("F#"), table.counts()) == ([], (0, 0))


def test_pages_of_thumbs_from_one_moment_lose_and_repeat_none(answer, token_api):
    answer(1, 3)
    with time_machine.travel(ago(seconds=1), tick=False):
        for message_id in (3, *IDS[:4], 4):
            token_api.put(message=message_id)
    pages = [token_api.answers(limit=2).json]
    while token := pages[-1].get("nextToken"):
        pages.append(token_api.answers(limit=2, next_token=token).json)
    seen = [str(one["messageId"]) for page in pages for one in page["thumbs"]]
    assert sorted(seen) == sorted(["3", "4", *IDS[:4]])


def test_a_stamp_keeps_the_cost_and_a_snapshot_does_not_count_the_thumb_twice(
    answer, token_api, issuer, command, table, tmp_path
):
    with time_machine.travel(ago(hours=3)):
        for message_id in IDS[:2]:
            answer(0.25, message_id)
            token_api.put(-1, message=message_id)
    assert run_stamper() == 2
    command("snapshot", "--to", tmp_path)
    token_api.put(1, message=IDS[1])
    totals = TokenClient(issuer, SNAPSHOT_URL=str(tmp_path)).fleet().json["totals"]
    assert (totals["up"], totals["down"]) == (1, 1)

    token_api.delete(message=IDS[1])
    for row in table.rows("C#"):
        table.remove(row)
    assert [one["costUsd"] for one in token_api.answers().json["thumbs"]] == [0.25]


@pytest.mark.parametrize("rejected", ["zz", 7])
def test_a_retry_is_replaced_by_the_sessions_next_answer(answer, token_api, rejected):
    for minutes, (usd, message_id) in enumerate([(8, "a"), (1, rejected), (2, "m"), (4, "b")]):
        answer(usd, message_id, answered_at=ago(minutes=10 - minutes))
    token_api.put(-1, message=rejected, retryMessageId=IDS[3])

    assert token_api.put(-1, message=rejected, reason="wrong").json["retryMessageId"] == IDS[3]
    assert token_api.answers().json["thumbs"][0]["retryMessageId"] == IDS[3]
    feedback = token_api.profile().json["feedback"]
    assert (feedback["reworkUsd"], feedback["reworkIncomplete"]) == (3, False)


def test_a_snapshot_counts_a_retry_whose_id_is_text(answer, token_api, issuer, command, tmp_path):
    answer(1, "a", answered_at=ago(minutes=2))
    answer(2, "b", answered_at=ago(minutes=1))
    token_api.put(-1, message="a", retryMessageId="correction")
    command("snapshot", "--to", tmp_path)
    traffic = TokenClient(issuer, SNAPSHOT_URL=str(tmp_path)).fleet().json["traffic"]
    assert (traffic["retries"], traffic["reworkUsd"]) == (1, 3)


def test_digits_that_were_a_number_stay_that_number(answer, token_api):
    answer(1, "007")
    assert token_api.put(message="07", retryMessageId="8").json["retryMessageId"] == 8
    assert [(one["messageId"], one["costUsd"]) for one in token_api.answers().json["thumbs"]] == [
        (7, 1)
    ]


def test_other_text_is_no_id(token_api, session, wire, subtests):
    for wrong in ["two%20words", "a%23copy", "x" * 129, "...", "é"]:
        with subtests.test(f"{wrong!r:.60}"):
            reply = token_api.put(message=wrong)
            assert (reply.status_code, wire.calls) == (422, [])
            assert "1 to 128 letters" in reply.json["detail"]


def test_beside_the_host_text_is_refused_with_the_reason(host, session):
    for reply in (Client().put(message=IDS[0]), Client().put(retryMessageId=IDS[0])):
        assert reply.status_code == 422
        assert "the host's own code reads these rows" in reply.json["detail"]
