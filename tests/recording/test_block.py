"""The block records how an answer ended, and cannot hurt the chat."""

import asyncio
import time
from contextlib import suppress
from datetime import datetime
from uuid import uuid4

import pytest

from response_feedback.recorder import InvalidInput, Recorder, TableUnavailable
from response_feedback.recording.writing.shutdown import drain as let_writes_land
from tests.recording.conftest import MESSAGE
from tests.support.responses import HAIKU, SONNET, WORDS, anthropic
from tests.support.wire import ALWAYS, denied


@pytest.fixture
def strict(table):
    return Recorder(table.resource.name, strict=True)


def test_a_clean_exit_is_completed_timed_and_has_every_fact(block, facts, wire, table):
    with block(agent_id=" Research  Agent", app_version="2.1", turn_class="full") as answer:
        time.sleep(0.05)
        answer.add(anthropic())
        answer.tool_called()
        answer.tool_called(failed=True)
    let_writes_land()
    assert set(wire.operations()) == {"UpdateItem"}
    assert facts("outcome", "agent", "appVersion", "turnClass", "toolCalls", "toolErrors") == (
        *("completed", "Research Agent", "2.1", "full", 2, 1),
    )
    assert 50 <= facts("durationMs") < 20_000


@pytest.mark.parametrize(
    ("ending", "outcome"), [(ValueError(WORDS), "error"), (KeyboardInterrupt(), "stopped")]
)
def test_an_exception_is_raised_again_and_blames_the_model_that_was_meant(
    block, recorded, table, ending, outcome
):
    with pytest.raises(type(ending)) as raised, block(model_id=SONNET):
        raise ending
    assert raised.value is ending
    assert recorded("outcome", "model", "calls", "cost_usd") == (outcome, SONNET, 0, None)
    assert "PRIVATE" not in str(table.rows())


def test_a_title_does_not_take_the_blame_for_a_failed_answer(block, recorded):
    with suppress(TimeoutError), block(model_id=SONNET) as answer:
        answer.add(anthropic(HAIKU, wrote=5))
        raise TimeoutError
    assert recorded("model") == SONNET


def test_an_answer_from_a_cache_costs_nothing(block, recorded):
    with block() as answer:
        answer.cached()
    assert recorded("outcome", "ending", "calls", "cost_usd") == ("completed", "complete", 0, 0)


def test_a_closed_generator_is_stopped(block, recorded):
    def stream():
        with block() as answer:
            answer.add(anthropic())
            yield from "abc"

    chunks = stream()
    next(chunks)
    chunks.close()
    assert recorded("outcome", "cost_usd") == ("stopped", 0.0045)


@pytest.mark.parametrize("cancellations", [0, 1, 2])
def test_async_with_is_completed_or_stopped(block, recorded, cancellations):
    async def reply(began):
        async with block() as answer:
            answer.add(anthropic())
            began.set()
            await asyncio.sleep(20 if cancellations else 0)

    async def serve():
        task = asyncio.create_task(reply(began := asyncio.Event()))
        await began.wait()
        for _ in range(cancellations):
            task.cancel()
            await asyncio.sleep(0)
        await asyncio.wait([task])
        return task.cancelled()

    assert asyncio.run(serve()) == bool(cancellations)
    assert recorded("outcome", "cost_usd") == ("stopped" if cancellations else "completed", 0.0045)


def test_a_call_that_ends_after_its_block_is_still_counted(block, recorded):
    with block() as answer:
        pass
    answer.add(anthropic())
    assert recorded("cost_usd", "calls") == (0.0045, 1)


def test_a_thumb_can_come_while_the_block_is_open(block, facts):
    with block() as answer:
        answer.add(anthropic())
        let_writes_land()
        assert facts("costUsd", "outcome") == (None, None)
    assert facts("costUsd", "outcome") == (0.0045, "completed")


def test_an_answer_whose_end_is_not_written_is_unknown_and_not_cheaper(
    block, facts, wire, warnings
):
    with block(part="research") as helper:
        helper.add(anthropic(), cost_usd=0.001)
    with block() as answer:
        answer.add(anthropic(), cost_usd=0.5)
        let_writes_land()
        wire.inject(denied, "UpdateItem", "C#")
    assert facts("costUsd") is None
    assert [warning.split(" (")[0] for warning in warnings()] == ["An answer is not recorded"]


@pytest.mark.parametrize(
    "wrong",
    [
        {"agent_id": f"{WORDS} in five words"},
        {"app_version": WORDS},
        {"codes": {WORDS: 1}},
        {"codes": WORDS},
        {"duration_ms": 10**400},
        {"answered_at": datetime.fromisoformat("2026-01-01T00:00")},
        {"outcome": WORDS},
    ],
    ids=lambda wrong: "".join(wrong),
)
def test_a_bad_fact_is_named_and_costs_nothing_else(block, recorded, table, warnings, wrong):
    with block(**wrong) as answer:
        answer.add(anthropic())
    assert recorded("cost_usd", "outcome") == (0.0045, "completed")
    assert ["".join(wrong) in warning for warning in warnings()] == [True]
    assert "PRIVATE" not in str([warnings(), table.rows()])


@pytest.mark.parametrize("name", ["user_id", "session_id", "message_id", "part"])
def test_with_a_bad_id_the_chat_goes_on_and_nothing_is_written(block, wire, warnings, name):
    with block(**{name: WORDS}) as answer:
        answer.add(anthropic())
    assert ([name in warning for warning in warnings()], wire.calls) == ([True], [])
    assert "PRIVATE" not in str(warnings())


def test_ids_can_be_as_the_apps_database_gives_them(recorder, token_api):
    chat, reply = uuid4(), uuid4()
    with recorder.answer(user_id=42, session_id=chat, message_id=reply) as answer:
        answer.add(anthropic())
    token_api.put(user="42", session=chat, message=reply)
    assert [one["costUsd"] for one in token_api.answers().json["thumbs"]] == [0.0045]


def test_strict_raises_what_is_otherwise_logged(strict, wire):
    with pytest.raises(InvalidInput, match="session_id"):
        strict.answer(**MESSAGE | {"session_id": WORDS})
    with pytest.raises(InvalidInput, match="Pass a stream"), strict.answer(**MESSAGE) as answer:
        answer.add(iter([]))
    wire.inject(denied, times=ALWAYS)
    with pytest.raises(TableUnavailable), strict.answer(**MESSAGE):
        pass


def test_even_strict_never_hides_the_apps_own_exception(strict, wire):
    wire.inject(denied, times=ALWAYS)
    with pytest.raises(KeyError), strict.answer(**MESSAGE):
        raise KeyError
