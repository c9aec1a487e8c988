"""`erase --user` and `export --user` on an app that uses the recorder."""

import csv
import json
from datetime import timedelta

import pytest

from response_feedback.recorder import ModelCall, Recorder
from response_feedback.table import keys, values
from tests.support.frozen import restored
from tests.support.own_table import make_ours
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.wire import denied

ERASE = ("erase", "--user=user-1", "--json")
COUNTS = ("feedbackRows", "costRows", "sessionRows", "costRowsLeft", "sessionRowsLeft")


def counts(result):
    return tuple(result.json()[name] for name in COUNTS)


def exported(command, user="user-1"):
    return list(map(json.loads, command("export", "--user", user, "--json").out.splitlines()))


@pytest.fixture
def recorded(table, api):
    """Each session has an answer, a helper's part and a thumb."""
    recorder = Recorder(table.resource.name, strict=True)
    for user, session in (("user-1", "s1"), ("user-1", "s10"), ("user-2", "s1")):
        for part, usd in ((None, 0.25), ("helper", 0.5)):
            with recorder.answer(user_id=user, session_id=session, message_id=3, part=part) as one:
                one.add(anthropic(), cost_usd=usd)
        api.put(-1, session=session, user=user)
    return recorder


def test_in_our_table_nothing_of_theirs_is_left(command, table, recorded):
    make_ours(table)
    recorded.delete_session(user_id="user-1", session_id="s10")
    before = table.rows()
    assert (counts(command(*ERASE)), table.rows()) == ((2, 4, 2, 0, 0), before)

    assert counts(command(*ERASE, "--apply")) == (2, 4, 2, 0, 0)

    assert table.rows() == [row for row in before if row["PK"] != "USER#user-1"]
    assert "user-1" not in str(table.rows())
    assert command("report", "--json").json()["traffic"]["answers"] == 1  # By the time index.
    assert exported(command) == []


def test_in_any_other_table_the_session_rows_are_counted_and_left(command, table, recorded):
    table.add(values.plain(keys.ownership_key("the-table-whose-backup-this-is")))

    said = command("erase", "--user=user-1", "--apply").out

    assert "The recorder's cost rows: 4. Session rows: 0." in said
    assert "Session rows left: 2. They may be the app's own" in said
    assert [row["SK"] for row in table.rows() if row["PK"] == "USER#user-1"] == ["S#s1", "S#s10"]
    assert (table.counts(), exported(command)) == ((0, 0), [])


def test_one_session_goes_and_the_others_stay(command, table, recorded):
    make_ours(table)
    kept = [r for r in table.rows() if (r["PK"], r.get("sessionId")) != ("USER#user-1", "s1")]
    assert counts(command(*ERASE, "--session=s1", "--apply")) == (1, 2, 1, 0, 0)
    assert table.rows() == kept


def test_cost_rows_that_the_recorder_did_not_write_stay(command, table, recorded):
    make_ours(table)
    ours, at = table.rows("C#s1#")[0], ago(hours=1)
    as_documented = {"wholeTurn": True, "ttl": int((at + timedelta(days=400)).timestamp())}
    theirs = [
        table.add_cost(),
        table.add_cost(at=at, **as_documented),
        table.add_cost(at=at, SK="C#s1#5#0", **as_documented),
        table.add(ours | {"SK": f"C#{at.isoformat()}#a-copy"}),
    ]
    assert sum(line["kind"] == "cost" for line in exported(command)) == 4
    assert counts(command(*ERASE, "--apply")) == (2, 4, 2, 4, 0)
    assert [row for row in table.rows("C#") if row["PK"] == "USER#user-1"] == sorted(
        theirs, key=lambda row: row["SK"]
    )


def test_an_erasure_that_fails_half_way_is_finished_by_the_next(command, table, recorded, wire):
    make_ours(table)
    wire.inject(denied, "DeleteItem", row="C#s10")
    assert "Run erase again" in command(*ERASE, "--apply").err
    assert counts(command(*ERASE, "--apply")) == (0, 2, 2, 0, 0)


def test_neither_reads_text_that_an_app_added_to_our_rows(command, table, recorded, wire):
    make_ours(table)
    for row in (*table.rows("C#"), *table.rows("S#")):
        table.add(row | {"title": "SECRET"})
    replies = []
    wire.on_landed = lambda call, answer: replies.append(answer)
    assert (len(exported(command)), counts(command(*ERASE, "--apply"))) == (8, (2, 4, 2, 0, 0))
    assert "SECRET" not in str(replies)


def test_the_export_has_a_line_for_each_row_that_erase_would_remove(command, table, recorded):
    make_ours(table)
    recorded.record_answer(  # It has expired, but DynamoDB has not deleted it yet.
        user_id="user-1",
        session_id="s1",
        message_id="old",
        calls=[ModelCall("m", None, 2)],
        answered_at=ago(days=366),
    )
    found = exported(command)

    assert len(found) == command(*ERASE).json()["rows"]
    of_s1 = [one for one in found if one["sessionId"] == "s1" and one["answeredAt"]]
    assert sorted((one["kind"], str(one["messageId"]), one["costUsd"]) for one in of_s1) == [
        ("cost", "3", 0.25),
        ("cost", "3", 0.5),
        ("cost", "old", 2),
        ("session", "None", None),
        ("thumb", "3", 0.75),
    ]
    as_csv = csv.DictReader(command("export", "--user=user-1").out.lstrip("\ufeff").splitlines())
    assert [(list(row), row["kind"]) for row in as_csv] == [(list(j), j["kind"]) for j in found]


def test_the_export_has_the_thumbs_that_a_row_keeps_from_earlier_attempts(command, api, recorded):
    with recorded.answer(user_id="user-2", session_id="s1", message_id=3) as regenerated:
        regenerated.add(anthropic(), cost_usd=2)
    api.put(1, user="user-2")
    thumbs = [one for one in exported(command, "user-2") if one["value"]]
    assert [(one["kind"], one["value"], one["costUsd"]) for one in thumbs] == [
        ("thumb", 1, 2),
        ("earlierThumb", -1, 0.75),
    ]


@pytest.mark.parametrize(
    ("release", "user", "rows"),
    [("0.2.0", "user-2", 2), ("0.3.0", "user-2", 4), ("0.3.0-rollout", "u0", 1)],
)
def test_both_cover_what_each_release_recorded(command, tmp_path, release, user, rows):
    with restored(release, tmp_path) as frozen:
        kept = [row for row in frozen.table.rows("C#") if row["PK"] != f"USER#{user}"]
        assert sum(line["kind"] == "cost" for line in exported(command, user)) == rows
        for erased in (user, "user-1", "rater-0"):  # The host wrote the last two's.
            assert command("erase", "--user", erased, "--apply").code == 0
        assert frozen.table.rows("C#") == kept
