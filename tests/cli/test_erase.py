import json
import signal
import threading
from datetime import datetime

import pytest

from tests.support.own_table import make_ours
from tests.support.rows import ago
from tests.support.scores import give_score
from tests.support.snapshots import our_table
from tests.support.wire import denied, first, reply_lost

ERASE = ("erase", "--user", "user-1")


@pytest.fixture
def rated(api, table):
    """In each of three sessions, an up, a down and a signal. Those of the first came by the API."""
    table.add_session()
    table.add_cost()
    api.put(1, message=1)
    api.put(-1)
    api.signal()
    for who in ({"user": "user-1", "session": "s10"}, {"user": "user-2", "session": "s1"}):
        table.add_session(**who, thumbsUp=1, thumbsDown=1)
        table.add_cost(**who)
        table.add_thumb(1, 1, **who)
        table.add_thumb(3, -1, **who)
        table.add_signal(**who)


def test_without_apply_it_only_counts(command, table, rated):
    before = table.rows()
    assert command(*ERASE, "--json").json() == {
        "applied": False,
        "rows": 6,
        "rowsBySession": {"s1": 3, "s10": 3},
        "feedbackRows": 6,
        "scoreRows": 0,
        "costRows": 0,
        "sessionRows": 0,
        "costRowsLeft": 2,
        "sessionRowsLeft": 2,
    }
    assert table.rows() == before


def test_it_removes_that_users_feedback_and_nothing_else(command, table, rated):
    table.add_thumb(8, value="undecodable", ttl=1)
    table.add_thumb(session="no-session-row")
    table.add(table.session("s10") | {"deleted": True})
    expected = [
        row | {"thumbsUp": 0, "thumbsDown": 0}
        if (row["userId"], row["GSI_SK"]) == ("user-1", "META")
        else row
        for row in table.rows()
        if (row["userId"], row["SK"][0]) != ("user-1", "F")
    ]
    assert command(*ERASE, "--apply").code == 0
    assert table.rows() == expected


def test_one_session_only(command, table, rated):
    command(*ERASE, "--session=s1", "--apply")
    assert (table.counts("s1"), table.counts("s10"), len(table.rows("F#"))) == ((0, 0), (1, 1), 6)


def test_a_thumb_withdrawn_meanwhile_is_subtracted_once(command, api, table, rated, wire):
    wire.inject(first(api.delete), "DeleteItem")
    command(*ERASE, "--apply")
    assert table.counts() == (0, 0)


def test_ctrl_c_finishes_the_row_in_hand(command, table, rated, wire):
    main_thread = threading.get_ident()
    wire.inject(first(lambda: signal.pthread_kill(main_thread, signal.SIGINT)), "UpdateItem")
    assert command(*ERASE, "--apply").code == 130
    assert (table.counts(), len(table.rows("F#"))) == ((0, 1), 8)


@pytest.mark.parametrize(("fault", "call"), [(denied, "UpdateItem"), (reply_lost, "DeleteItem")])
def test_a_counter_that_may_be_wrong_stops_nothing_and_is_named(
    command, table, rated, wire, fault, call
):
    wire.inject(fault, call)
    result = command(*ERASE, "--apply")
    assert (result.code, {row["userId"] for row in table.rows("F#")}) == (1, {"user-2"})
    assert result.err.endswith("Run reconcile --session=s1 --apply.\n")


@pytest.fixture
def scored(rated):
    for user, session in (("user-1", "s1"), ("user-1", "s10"), ("user-2", "s1")):
        give_score(our_table(), "helpful@v2", 0.5, user=user, session=session, message=3)


@pytest.mark.parametrize("is_ours", [False, True])
def test_scores_are_exported_and_erased_in_any_table(command, table, scored, is_ours):
    if is_ours:
        make_ours(table)
    at = ago(hours=1)
    give_score(our_table(), "safe", 1, user="user-1", session="s1", message=3, attempt_at=at)
    give_score(our_table(), "helpful", 0, user="user-1", session="no-answer-yet", message="a")
    table.add({"PK": "USER#user-1", "SK": "ANSWER_SCORE#s1#PRIVATE text", "ttl": 1})

    exported = command("export", "--user=user-1", "--json").out
    lines = [line for line in map(json.loads, exported.splitlines()) if line["kind"] == "score"]
    assert [(one["sessionId"], one["messageId"], one["answerScores"]) for one in lines] == [
        ("no-answer-yet", "a", {"helpful": 0}),
        ("s1", 3, {"helpful@v2": 0.5}),
        ("s1", 3, {"safe": 1}),
        ("s10", 3, {"helpful@v2": 0.5}),
    ]
    assert datetime.fromisoformat(lines[2]["answeredAt"]) == at
    assert (exported.count('"unreadable"'), "PRIVATE" in exported) == (1, False)

    assert "Score rows: 4." in command(*ERASE).out
    assert len(table.rows("ANSWER_SCORE#")) == 5
    assert command(*ERASE, "--apply", "--json").json()["scoreRows"] == 4
    assert [row["PK"] for row in table.rows("ANSWER_SCORE#")] == ["USER#user-2"]


def test_one_sessions_scores_go_and_the_others_stay(command, table, scored):
    erased = command(*ERASE, "--session=s1", "--apply", "--json").json()
    assert (erased["scoreRows"], erased["rowsBySession"]) == (1, {"s1": 4})
    assert [(row["PK"], row["SK"]) for row in table.rows("ANSWER_SCORE#")] == [
        ("USER#user-1", "ANSWER_SCORE#s10#3"),
        ("USER#user-2", "ANSWER_SCORE#s1#3"),
    ]


def test_the_repairs_leave_a_score_row_as_it_is(command, table, scored):
    make_ours(table)
    before = table.rows("ANSWER_SCORE#")
    assert command("backfill", "--apply").code == 0
    assert command("reconcile", "--json").json()["drifted"] == []
    assert table.rows("ANSWER_SCORE#") == before
