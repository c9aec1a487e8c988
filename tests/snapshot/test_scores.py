"""A score reaches its attempt by every way that a row can be read, and counts once."""

import pytest

from response_feedback.answers.scores import KEPT_OF_A_NAME
from response_feedback.errors import TooManyScores
from response_feedback.snapshot.recent import RECENT_FILE
from tests.support.client import Client
from tests.support.rows import ago
from tests.support.scores import give_score
from tests.support.snapshots import our_table


def score(name, value, message=3, user="user-1", session="s1", **more):
    give_score(our_table(), name, value, user=user, session=session, message=message, **more)


def means(**environment):
    report = Client(**environment).fleet(**{"from": f"{ago(days=40):%F}"}).json
    return {
        (arm["key"], one["measure"].removeprefix("score:")): (rate["value"], rate["n"])
        for arm in report["arms"]["model"]
        for one in arm["traffic"]["scores"]
        if (rate := one["rate"])
    }


def read_in_every_way(app, snapshot, *, by_the_index=True):
    """The result is what they all agree on."""
    found = [means()]
    app.refresh()
    found.append(means())
    app.settle()
    found.append(means())
    (snapshot.folder / RECENT_FILE).unlink()
    found.append(means())
    found += [means(SNAPSHOT_URL="")] if by_the_index else []
    snapshot.make()
    found.append(means())
    app.wait(hours=3)
    snapshot.make()
    assert found == [means()] * len(found)
    return found[0]


def test_a_repeat_replaces_whatever_its_version(app, snapshot):
    app.answer()
    score("helpful@v1", 1)
    score("resolved", 0.25)
    app.wait(seconds=1)
    score("helpful@v2", 0)
    expected = {("m", "helpful@v2"): (0, 1), ("m", "resolved"): (0.25, 1)}
    assert read_in_every_way(app, snapshot) == expected
    assert [row["answer_scores"] for row in snapshot.rows()] == ["helpful@v2=0 resolved=0.25"]


def test_a_score_belongs_to_the_attempt_that_it_followed(app, snapshot):
    score("early", 1)
    app.wait(seconds=5)
    first_at = ago(seconds=0)
    for model, value in (("first", 0), ("second", 1)):
        app.answer(model=model)
        app.wait(seconds=20)
        score("helpful", value)
        app.wait(seconds=20)
    score("slowjudge", 0.5, attempt_at=first_at)
    score("unwritten", 1, attempt_at=ago(seconds=1))
    assert read_in_every_way(app, snapshot) == {
        ("first", "early"): (1, 1),
        ("first", "helpful"): (0, 1),
        ("first", "slowjudge"): (0.5, 1),
        ("second", "helpful"): (1, 1),
    }


@pytest.mark.parametrize(("is_pinned", "days"), [(False, 3), (True, 3), (False, 0.5), (True, 0.5)])
def test_a_score_that_comes_long_after_the_sweep_of_its_answer_counts_at_once(
    app, snapshot, is_pinned, days
):
    answered_at = ago(seconds=0)
    app.answer()
    app.answer("user-2")
    score("helpful", 1)
    score("safe", 1)
    app.wait(days=days)
    snapshot.make()
    app.answer("user-3", model="new")
    score("helpful", 0, attempt_at=answered_at if is_pinned else None)
    assert read_in_every_way(app, snapshot) == {("m", "helpful"): (0, 1), ("m", "safe"): (1, 1)}


def test_a_hosts_answer_can_be_scored(app, snapshot, table):
    table.add_turn(1, 0.1, 0.2, modelInfo={"modelId": "m"}, at=ago(days=2))
    snapshot.make()
    score("helpful", 0.5, message=3)
    assert read_in_every_way(app, snapshot, by_the_index=False) == {("m", "helpful"): (0.5, 1)}


def test_the_sweep_gives_a_score_to_a_turn_that_was_rated_at_another_of_its_messages(
    app, snapshot, table
):
    table.add_turn(1, 0.1, 0.2, modelInfo={"modelId": "m"})
    table.add_thumb(1, -1)
    score("helpful", 0, message=3)
    snapshot.make()
    (row,) = snapshot.rows()
    assert (row["thumb"], row["answer_scores"]) == (-1, "helpful=0")


def test_a_score_stays_with_its_turn_when_the_host_reuses_the_index(app, snapshot, table):
    table.add_turn(3, 0.1, modelInfo={"modelId": "old"}, at=ago(days=2))
    score("helpful", 0, message=3, at=ago(days=1))
    table.add_turn(3, 0.1, 0.2, modelInfo={"modelId": "new"})
    snapshot.make()
    assert means() == {("old", "helpful"): (0, 1)}


def test_an_erased_score_leaves_the_recent_file_with_the_sweep_of_its_user(app, snapshot, table):
    table.add_cost(3, modelInfo={"modelId": "m"})
    score("helpful", 1)
    app.settle()
    assert app.kinds_in_file() == ["score"]
    table.remove(*table.rows("ANSWER_SCORE#"))
    for _ in range(3):
        snapshot.run_function()
    assert (app.kinds_in_file(), means()) == ([], {})


@pytest.mark.parametrize("has_snapshot", [True, False])
def test_a_judge_is_checked_on_answers_from_before_the_window(app, snapshot, table, has_snapshot):
    def rated_and_scored(user, value):
        app.answer(user)
        score("helpful", value, user=user)
        table.add_thumb(3, value or -1, user=user, at=ago(seconds=0))

    for number in range(4):
        rated_and_scored(f"earlier-{number}", number % 2)
    app.wait(minutes=1)
    app.answer("earlier-0")  # Its new attempt's score is not of the answer that was rated.
    score("helpful", 1, user="earlier-0")
    app.wait(days=20)
    snapshot.make()
    app.wait(minutes=1)
    rated_and_scored("now", 1)
    client = Client() if has_snapshot else Client(SNAPSHOT_URL="")
    (summary,) = client.fleet(days="2").json["scores"]
    agreement = summary["agreement"]
    assert (summary["mean"]["n"], agreement["status"]) == (1, "tooFew")
    assert agreement["failed"] == {"n": 2, "downRate": 1}
    assert agreement["passed"] == {"n": 3, "downRate": 0}


def test_the_row_is_one_that_the_host_never_reads_and_holds_no_text(table):
    score("helpful@v2", 0.8)
    (row,) = table.rows()
    assert row["SK"] == "ANSWER_SCORE#s1#3"
    assert set(row) == {"PK", "SK", "GSI1PK", "GSI1SK", "ttl", "scoreEntries", "scoreNames"}


def test_an_answer_has_at_most_twenty_names_and_each_can_still_be_repeated(table):
    for number in range(20):
        score(f"name{number}", 1)
    with pytest.raises(TooManyScores):
        score("another", 1)
    score("name3", 0)
    assert len(table.rows()[0]["scoreNames"]) == 20


def test_repeats_do_not_grow_the_row_without_end(table):
    began_at, at = ago(minutes=1), ago(seconds=0)
    for number in range(KEPT_OF_A_NAME + 3):
        score("unpinned", 1)
        score("pinned", number % 2, attempt_at=began_at)
        score("same-moment", 1 - number / 100, at=at)
    entries = [entry.split()[0] for entry in table.rows()[0]["scoreEntries"]]
    assert sorted(entries) == ["pinned=0", "same-moment=0.88", *["unpinned=1"] * KEPT_OF_A_NAME]


def test_an_entry_that_is_not_a_score_is_never_read(app, snapshot, table):
    app.answer()
    score("helpful", 1)
    (row,) = table.rows("ANSWER_SCORE#")
    at = ago(seconds=0).isoformat()
    odd = {"it was rude", f"why=rude {at}", f"big=7 {at}", f"x=nan {at}", "y=1", f"it's=1 {at}"}
    table.add(row | {"scoreEntries": row["scoreEntries"] | odd})
    assert read_in_every_way(app, snapshot) == {("m", "helpful"): (1, 1)}
