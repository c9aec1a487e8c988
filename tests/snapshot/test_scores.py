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


def means(app, **how):
    with app.loaded(**how) as (_, sums):
        return {
            (model, one.measure.removeprefix("score:")): (one.rate.value, one.rate.n)
            for model, traffic in sums.by_arm("model").items()
            for one in traffic.scores
            if one.rate
        }


def read_in_every_way(app, snapshot, *, by_the_index=True):
    """The result is what they all agree on."""
    found = [means(app)]
    app.refresh()
    found.append(means(app))
    app.settle()
    found.append(means(app))
    (snapshot.folder / RECENT_FILE).unlink()
    found.append(means(app))
    found += [means(app, with_snapshot=False)] if by_the_index else []
    snapshot.make()
    found.append(means(app))
    app.wait(hours=3)
    snapshot.make()
    assert found == [means(app)] * len(found)
    return found[0]


def test_a_repeat_replaces_whatever_its_version_and_what_is_no_score_is_never_read(
    app, snapshot, table
):
    app.answer()
    score("helpful@v1", 1)
    score("resolved", 0.25)
    app.wait(seconds=1)
    score("helpful@v2", 0)
    (row,) = table.rows("ANSWER_SCORE#")
    at = ago(seconds=0).isoformat()
    odd = {"it was rude", f"why=rude {at}", f"big=7 {at}", f"x=nan {at}", "y=1", f"it's=1 {at}"}
    table.add(row | {"scoreEntries": row["scoreEntries"] | odd})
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


def test_a_score_that_comes_long_after_the_sweep_of_its_answer_counts_at_once(app, snapshot):
    pins = {}  # Each case is a user, with a model of the same name.
    for age, hours in (("three-days", 60), ("half-a-day", 12)):
        cases = {f"{age}-pinned": ago(seconds=0), f"{age}-unpinned": None}
        for case in cases:
            app.answer(case, model=case)
            app.answer("unscored", case, model=case)
            score("helpful", 1, user=case)
            score("safe", 1, user=case)
        pins |= cases
        app.wait(hours=hours)
    snapshot.make()
    app.answer("user-3", model="new")
    for case, pin in pins.items():
        score("helpful", 0, user=case, attempt_at=pin)
    assert read_in_every_way(app, snapshot) == {
        (case, name): (value, 1) for case in pins for name, value in (("helpful", 0), ("safe", 1))
    }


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
    assert means(app) == {("old", "helpful"): (0, 1)}
    shown = {
        arm["key"]: arm["traffic"]["scores"][0]["rate"]
        for arm in snapshot.report()["arms"]["model"]
    }
    assert (shown["old"]["value"], shown["old"]["n"], shown["new"]) == (0, 1, None)


def test_an_erased_score_leaves_the_recent_file_with_the_sweep_of_its_user(app, snapshot, table):
    table.add_cost(3, modelInfo={"modelId": "m"})
    score("helpful", 1)
    app.settle()
    assert app.kinds_in_file() == ["score"]
    table.remove(*table.rows("ANSWER_SCORE#"))
    for _ in range(3):
        snapshot.run_function()
    assert (app.kinds_in_file(), means(app)) == ([], {})


def test_a_judge_is_checked_on_answers_from_before_the_window(app, snapshot, table):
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
    for client in (app.api, Client(SNAPSHOT_URL="")):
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
