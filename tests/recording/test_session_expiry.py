"""A session row expires in a table that the construct made, and in no other."""

from datetime import timedelta

import pytest

from response_feedback.recorder import Recorder
from tests.support.own_table import make_ours
from tests.support.rows import ago
from tests.support.wire import ALWAYS, denied

IDS = {"user_id": "user-1", "session_id": "s1"}


@pytest.fixture
def recorder(table):
    return Recorder(table.resource.name, strict=True)


def answer(recorder, message=3, **more):
    recorder.record_answer(**IDS | more, message_id=message, calls=[])


def expiry(table, prefix):
    return max(row["ttl"] for row in table.rows(prefix))


def test_it_expires_with_its_last_answer_in_whatever_order_they_come(table, recorder):
    make_ours(table)
    for message, days in enumerate((30, 2, 10)):
        answer(recorder, message, answered_at=ago(days=days))
        assert table.session()["ttl"] == expiry(table, "C#")


def test_a_block_gives_the_same_expiry(table, recorder):
    make_ours(table)
    with recorder.answer(**IDS, message_id=3):
        pass
    assert table.session()["ttl"] == expiry(table, "C#")


def test_in_any_other_table_nothing_gives_or_moves_an_expiry(table, recorder, api, command):
    own_expiry = int(ago(days=-5).timestamp())
    table.add_session("the-apps", status=None, ttl=own_expiry)
    for session in ("s1", "the-apps"):
        answer(recorder, session_id=session)
        api.put(session=session)
    recorder.delete_session(user_id="user-1", session_id="unanswered")
    command("backfill", "--apply")

    assert [row.get("ttl") for row in table.rows("S#")] == [None, own_expiry, None]
    assert {row["PK"] for row in table.rows()} == {"USER#user-1"}


def test_a_deleted_session_keeps_its_expiry_or_gets_one(table, recorder):
    make_ours(table)
    answer(recorder, answered_at=ago(days=30))
    for session in ("s1", "unanswered"):
        recorder.delete_session(user_id="user-1", session_id=session)
    assert table.session()["ttl"] == expiry(table, "C#")
    assert table.session("unanswered")["ttl"] == pytest.approx(
        int(ago(days=-365).timestamp()), abs=60
    )


@pytest.mark.parametrize(("hours", "lasts_as"), [(1, "C#"), (25, "F#")])
def test_it_lasts_while_a_late_thumb_can_be_withdrawn(table, recorder, api, hours, lasts_as):
    make_ours(table)
    answer(recorder, answered_at=ago(hours=hours))
    api.signal()
    assert table.session()["ttl"] == expiry(table, "C#")
    api.put(-1)
    assert table.session()["ttl"] == expiry(table, lasts_as)


def test_an_app_that_started_before_the_deploy_ended_soon_learns(table, recorder, clock, wire):
    answer(recorder, 1)
    make_ours(table)
    for message in (2, 3, 4):
        clock.shift(timedelta(minutes=10))
        answer(recorder, message)
    assert table.session()["ttl"] == expiry(table, "C#")
    assert sum(call.row.startswith("OWN_TABLE") for call in wire.calls) == 2


def test_a_role_that_is_held_to_its_users_rows_still_records(table, recorder, wire):
    wire.inject(denied, row="OWN_TABLE", times=ALWAYS)
    answer(recorder)
    assert "ttl" not in table.session()


def test_backfill_gives_one_to_the_rows_that_an_older_recorder_wrote(table, recorder, command):
    for session in ("s1", "rated-later", "has-the-apps-costs"):
        answer(recorder, session_id=session, answered_at=ago(days=30))
    table.add_thumb(session="rated-later", at=ago(days=3))
    table.add_cost(session="has-the-apps-costs")
    table.add_session("the-hosts")
    make_ours(table)
    before = table.rows()
    assert "Session rows to give an expiry: 2." in command("backfill").out
    assert table.rows() == before

    command("backfill", "--apply")

    assert {row["sessionId"]: row["ttl"] for row in table.rows("S#") if "ttl" in row} == {
        "s1": expiry(table, "C#s1#"),
        "rated-later": expiry(table, "F#"),
    }
    assert command("backfill", "--json").json()["sessionRowsGivenExpiry"] == 0
