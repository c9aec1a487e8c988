"""Several blocks under one message id: helpers' parts, and regenerations."""

import duckdb
import pytest
import time_machine

from tests.support.responses import HAIKU, SONNET, anthropic
from tests.support.rows import ago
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


@pytest.mark.parametrize(
    "seconds",
    [
        pytest.param((1, 61), id="during each"),
        pytest.param((-3, 57), id="before each"),
        pytest.param((6, 66), id="after each"),
    ],
)
def test_each_attempt_has_its_own_parts(spend, all_answers, seconds):
    spend(1, second=0)
    spend(2, second=60)
    spend(0.25, second=seconds[0], part="research")
    spend(0.5, second=seconds[1], part="research")
    assert all_answers("cost_usd") == [(1.25,), (2.5,)]


def test_a_session_with_no_thumbs_is_loaded_without_reading_its_costs(spend, token_api, wire):
    spend(1)
    assert token_api.thumbs().json == {"feedback": {}}
    assert [call.row[:2] for call in wire.calls if call.operation == "Query"] == ["F#"]
