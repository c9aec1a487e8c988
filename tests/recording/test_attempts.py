"""Several blocks under one message id: helpers' parts, and regenerations."""

from datetime import timedelta
from operator import itemgetter

import duckdb
import pytest
import time_machine

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.load.sources import source_at
from response_feedback.recorder import ModelCall, Recorder
from response_feedback.snapshot.store import FolderStore
from response_feedback.snapshot.sweep import Sweep
from response_feedback.table.pacing import TableBudget
from tests.recording.conftest import MESSAGE
from tests.support.responses import HAIKU, SONNET, anthropic
from tests.support.rows import ago
from tests.support.snapshots import our_table
from tests.support.stamper import run_stamper


@pytest.fixture
def spend(block):
    def in_one_block(usd, model=SONNET, *, wrote=100, second=None, **given):
        if second is not None:
            given |= {"answered_at": ago(seconds=600 - second), "duration_ms": 5000}
        with block(**given) as answer:
            answer.add(anthropic(model, wrote=wrote), cost_usd=usd)

    return in_one_block


@pytest.fixture
def all_answers(command, token_api, tmp_path):
    def in_a_snapshot(*columns):
        assert command("snapshot", "--to", tmp_path).code == 0
        files = f"'{tmp_path}/turns/*.parquet'"
        return duckdb.sql(
            f"SELECT {','.join(columns)} FROM {files} ORDER BY answered_at"
        ).fetchall()

    return in_a_snapshot


def test_parts_add_to_the_answer_and_do_not_speak_for_it(block, spend, facts):
    spend(0.25, HAIKU, wrote=20, part="plan")
    with block(agent_id="main") as answer:
        with block(part="research", agent_id="helper", outcome="error") as helper:
            helper.add(anthropic(HAIKU, wrote=30), cost_usd=0.125)
        spend(0.125, HAIKU, wrote=30, part="research")
        answer.add(anthropic(), cost_usd=0.5)
    spend(1, HAIKU, wrote=5, part="title")
    assert facts("costUsd", "calls", "model", "agent", "outcome") == (
        *(2, 5, SONNET, "main", "completed"),
    )


def test_a_part_alone_is_not_the_whole_answer(spend, facts):
    spend(0.001, part="research")
    assert facts("costUsd") is None


def test_a_regeneration_leaves_the_earlier_attempt_its_cost_outcome_and_thumb(
    spend, token_api, all_answers
):
    spend(0.25, HAIKU, outcome="stopped")
    token_api.put(-1)
    spend(0.5)

    (thumb,) = token_api.answers().json["thumbs"]
    assert (thumb["model"], thumb["costUsd"]) == (HAIKU, 0.25)
    assert token_api.thumbs().json == {"feedback": {}}
    (message,) = token_api.messages().json["messages"]
    assert message["metadata"] == {"cost": 0.5, "modelInfo": {"modelId": SONNET}}
    assert token_api.profile().json["feedback"]["sessionCostUsd"] == 0.75
    assert all_answers("model", "cost_usd", "outcome", "thumb") == [
        (HAIKU, 0.25, "stopped", -1),
        (SONNET, 0.5, "completed", None),
    ]


def test_a_click_after_a_regeneration_rates_the_new_answer_even_if_the_old_was_stamped(
    spend, token_api
):
    spend(0.25, HAIKU, answered_at=ago(hours=3))
    with time_machine.travel(ago(hours=2)):
        token_api.put(-1)
    assert run_stamper() == 1
    spend(0.5)
    token_api.put()
    thumbs = token_api.answers().json["thumbs"]
    found = [(one["value"], one["model"], one["costUsd"]) for one in thumbs]
    assert found == [(1, SONNET, 0.5), (-1, HAIKU, 0.25)]
    assert token_api.thumbs().json["feedback"]["3"]["value"] == 1


def test_each_attempt_has_its_own_parts(spend, all_answers):
    for session, second in {"during-each": 1, "before-each": -3, "after-each": 6}.items():
        spend(1, second=0, session_id=session)
        spend(2, second=60, session_id=session)
        spend(0.25, second=second, part="research", session_id=session)
        spend(0.5, second=second + 60, part="research", session_id=session)
    assert all_answers("cost_usd") == [(1.25,)] * 3 + [(2.5,)] * 3


def test_a_session_with_no_thumbs_is_loaded_without_reading_its_costs(spend, token_api, wire):
    spend(1)
    assert token_api.thumbs().json == {"feedback": {}}
    assert [call.row[:2] for call in wire.calls if call.operation == "Query"] == ["F#"]


@pytest.fixture
def by_every_way(snapshot, clock):
    """Gives a column of each answer, once the index, the recent file and a sweep agree on it."""
    snapshot.make()

    def read(column, location):
        table, since = our_table(), ago(days=1)
        now = table.now()
        with Loader(table, source_at(location)).read(Span(since, now, 1), now, since) as relation:
            query = relation.query(
                lambda rows: f"SELECT answered_at, {column} FROM {rows} WHERE kind = 'answer'"
            )
            return [value for _, value in sorted(relation.engine.rows(query))]

    def compare(column):
        by_index = read(column, None)
        assert read(column, str(snapshot.folder)) == by_index
        clock.shift(timedelta(minutes=70))
        refresh_recent_file(snapshot)
        assert read(column, str(snapshot.folder)) == by_index
        clock.shift(timedelta(hours=2))
        snapshot.make()
        swept = sorted(snapshot.rows("kind = 'answer'"), key=itemgetter("answered_at"))
        assert [row[column] for row in swept] == by_index
        return by_index

    return compare


def refresh_recent_file(snapshot):
    table = our_table()
    budget = TableBudget(table, 250)
    Sweep(table, FolderStore(snapshot.folder), budget, counters_on=True).refresh_recent()


@pytest.mark.parametrize("meanwhile", ["a refresh", "a sweep"])
def test_an_attempt_is_regenerated_if_a_new_one_begins_within_an_hour(
    by_every_way, spend, snapshot, clock, meanwhile
):
    for minutes in (1, 55, 70, 1):
        spend(1)
        clock.shift(timedelta(minutes=minutes, seconds=-10))
        snapshot.make() if meanwhile == "a sweep" else refresh_recent_file(snapshot)
        clock.shift(10)
    assert by_every_way("regenerated") == [True, True, False, False]


def test_an_attempt_whose_process_died_can_be_regenerated(by_every_way, token_api, snapshot, clock):
    assert token_api.post_answer(attemptId="first", open=True).status_code == 200
    clock.shift(timedelta(minutes=30))
    refresh_recent_file(snapshot)
    token_api.post_answer(attemptId="second")
    assert by_every_way("regenerated") == [True, False]


def test_a_helper_or_a_repeated_write_is_no_regeneration(
    by_every_way, spend, recorder, token_api, clock
):
    spend(1)
    for _ in range(2):
        clock.shift(5)
        spend(0.25, part="title")
        assert token_api.post_answer(messageId=5).status_code == 200
        clock.shift(5)
        recorder.record_answer(**MESSAGE | {"message_id": 7}, calls=[ModelCall("m", None, 1)])
    assert by_every_way("regenerated") == [False, False, None]


def test_each_attempt_has_the_labels_of_its_own_marks_and_its_helpers(by_every_way, command, clock):
    for name in ("model", "prompt"):
        command("rollout", "start", name)
        command("rollout", "keep", name)
    recorder = Recorder()
    with recorder.answer(**MESSAGE) as answer:
        answer.choose("model", control="gpt-4o", candidate="gpt-4o-mini")
        with recorder.answer(**MESSAGE, part="helper") as helper:
            helper.choose("prompt", control="a", candidate="b", labels=("v=1", "v=2"))
    clock.shift(60)
    with recorder.answer(**MESSAGE) as answer:
        answer.choose("prompt", control="PRIVATE", candidate="PRIVATE")
    clock.shift(60)
    with recorder.answer(**MESSAGE):
        pass
    assert by_every_way("rollout_labels") == ["model=gpt-4o-mini prompt=v=2", "prompt=(none)", None]
