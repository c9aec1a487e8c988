"""Cost rows as other apps really write them."""

from datetime import UTC, datetime, timedelta

import pytest

from response_feedback.table.values import moment
from tests.support.rows import ago

AT = ago(hours=5).replace(microsecond=250_000)


UNTIDY = [
    {"messageId": "3"},
    {"messageId": " 3 "},
    {"cost": "0.25"},
    {"cost": "$0.25"},
    {"cost": {"total": "2.5E-1"}},
    {"tokenUsage": {"inputTokens": "100"}},
    {"hasDocuments": "True"},
    {"GSI_SK": f"C#{AT.timestamp() * 1000:.0f}"},
    {"GSI_SK": f"C#{AT.timestamp()}"},
    {"GSI_SK": f"C#{AT.isoformat()}#a-uuid"},
]


def test_each_is_read_as_the_tidy_row_is(api, table):
    for number, written in enumerate([{}, *UNTIDY]):
        facts = {"at": AT, "cost": 0.25, "tokenUsage": {"inputTokens": 100}}
        table.add(table.add_cost(3, "full", session=str(number), **facts) | written)
        table.add_thumb(session=str(number), at=AT + timedelta(hours=1))

    read = {int(one.pop("sessionId")): one for one in api.answers().json["thumbs"]}

    tidy = read.pop(0)
    assert read == dict.fromkeys(range(1, len(UNTIDY) + 1), tidy)
    assert tidy["costUsd"] == 0.25


def test_a_cost_that_could_mean_anything_else_is_unknown(api, table):
    costs = ["0,25", "1,250", "", "NaN", "-1", "1e999", "free"]
    for number, cost in enumerate(costs):
        table.add_cost(cost=cost, session=f"s{number}")
        table.add_thumb(session=f"s{number}")
    read = [(one["joined"], one["costUsd"]) for one in api.answers().json["thumbs"]]
    assert read == [(True, None)] * len(costs)


@pytest.mark.parametrize("ticks", ["1767010112", "1767010112000", "1767010112000000"])
def test_a_time_since_1970_is_never_taken_for_a_compact_date(ticks):
    assert moment(ticks) == datetime(2025, 12, 29, 12, 8, 32, tzinfo=UTC)


def test_a_session_row_can_have_a_number_for_its_time_and_text_for_its_flag(api, table):
    table.add_session(createdAt=1767010112000, deleted="true")
    session = api.profile().json["session"]
    assert (session["createdAt"], session["deleted"]) == ("2025-12-29T12:08:32Z", True)


@pytest.mark.parametrize(
    "written", ["0001-01-01", "9999-12-31T23:59:59Z", "2026-W49-2", "2026-12-01T00:00:00-23:00"]
)
def test_a_time_that_no_clock_shows_is_unreadable(written):
    assert moment(written) is None


@pytest.mark.parametrize("written", ["1969-12-31T17:00:00-07:00", "1970-01-01", "0000000000"])
def test_the_start_of_1970_is_readable(written):
    assert moment(written).isoformat() == "1970-01-01T00:00:00+00:00"


def test_a_thumb_can_have_a_number_for_its_time(api, table, session):
    table.add_thumb(updatedAt=1767010112000)
    assert "2025-12-29T12:08:32" in api.thumbs().text
