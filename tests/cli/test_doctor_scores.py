"""`doctor` shows that scores arrive, and their rows get in the way of no other check."""

from response_feedback_cli.operations import check_rows
from tests.support.scores import give_score
from tests.support.snapshots import our_table


def score(name, message=3, user="user-1"):
    give_score(our_table(), name, 1, user=user, session="s1", message=message)


def found():
    return {one.subject: (one.level, one.found) for one in check_rows.check_rows(our_table())}


def test_it_names_the_scores_that_arrive_and_counts_those_that_have_no_answer(table):
    table.add_cost(3)
    assert found()["scores"] == ("ok", "none among the newest 400 answers and scores")
    score("helpful@v2")
    score("resolved")
    assert found()["scores"] == ("ok", "1 of 1 sampled join an answer (100%)")
    assert found()["score names"] == ("ok", "helpful@v2, resolved")
    score("helpful", message=4)
    score("helpful", user="user-2")
    level, words = found()["scores"]
    assert (level, words.partition(";")[0]) == ("note", "1 of 3 sampled join an answer (33%)")
    assert "1 with cost rows only under another user id" in words
    assert "1 with no cost row at their message index" in words


def test_a_user_with_many_scores_does_not_hide_their_cost_rows(table, monkeypatch):
    monkeypatch.setattr(check_rows, "ROWS_IN_EACH", 2)
    table.add_cost(3)
    for message in range(8):
        score("helpful", message)
    assert found()["cost rows"] == ("ok", "1 of 1 sampled can be joined to a thumb (100%)")
