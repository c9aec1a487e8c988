"""The recorder loses nothing when the table stalls or the process ends, and holds up no chat."""

import asyncio
import os
import signal
import sys
import threading
import time
from subprocess import PIPE

import pytest

from response_feedback.recorder import InvalidInput, Recorder, TableUnavailable
from response_feedback.recording.writing import writer
from response_feedback.recording.writing.shutdown import drain as let_writes_land
from tests.recording.conftest import MESSAGE
from tests.support.project import running
from tests.support.responses import anthropic
from tests.support.wire import ALWAYS, answer, denied, throttled, unreachable


@pytest.fixture
def hung(wire):
    """Every table call waits until this is set."""
    over = threading.Event()
    wire.inject(lambda _: over.wait(20) and None, times=ALWAYS)
    yield over
    over.set()
    let_writes_land()


def wait_briefly(monkeypatch):
    for limit in ("OPENING_SECONDS", "CLOSING_SECONDS"):
        monkeypatch.setattr(writer, limit, 0.05)


def outcomes(table):
    return [row.get("outcome") for row in table.rows("C#")]


def test_a_hung_table_lets_the_caller_go_and_the_answer_lands_later(
    block, facts, hung, warnings, monkeypatch
):
    assert writer.OPENING_SECONDS + writer.CLOSING_SECONDS < 2
    wait_briefly(monkeypatch)
    with block() as answer:
        answer.add(anthropic())
    assert ["did not answer in time" in warning for warning in warnings()] == [True]
    hung.set()
    let_writes_land()
    assert facts("costUsd", "outcome") == (0.0045, "completed")


def test_record_answer_gives_up_on_a_hung_table_too(recorder, hung, monkeypatch):
    wait_briefly(monkeypatch)
    with pytest.raises(TableUnavailable, match="did not answer in time"):
        recorder.record_answer(**MESSAGE, calls=[])


@pytest.mark.parametrize("is_async", [True, False])
def test_a_hung_table_never_blocks_the_event_loop(block, hung, monkeypatch, warnings, is_async):
    """Only the loop can end the hang. A blocked loop would sit out the limit, and then warn."""
    monkeypatch.setattr(writer, "OPENING_SECONDS", 10)
    monkeypatch.setattr(writer, "CLOSING_SECONDS", 10)

    async def reply():
        began = time.monotonic()
        asyncio.get_running_loop().call_later(0.05, hung.set)
        if is_async:
            async with block():
                pass
        else:
            with block():
                pass
        return time.monotonic() - began

    assert asyncio.run(reply()) < 10
    assert warnings() == []


def test_more_answers_at_once_than_threads_are_all_recorded_after_a_stall(block, hung, table):
    count = 2 * writer.MOST_THREADS

    async def reply(index):
        async with block(message_id=index, session_id=f"s{index}") as answer:
            answer.add(anthropic())

    async def all_at_once():
        await asyncio.gather(*map(reply, range(count)))

    before = threading.active_count()
    asyncio.run(all_at_once())
    assert threading.active_count() <= before + writer.MOST_THREADS + 2  # They read, and patrol.
    hung.set()
    let_writes_land()
    assert (outcomes(table), len(table.rows("S#"))) == (["completed"] * count, count)


def too_old(_):
    return answer(400, {"__type": "InvalidSignatureException"})


@pytest.mark.parametrize("fault", [throttled, unreachable, too_old])
def test_a_write_is_tried_again_after_the_sdk_has_given_up(block, wire, table, warnings, fault):
    wire.inject(fault, "UpdateItem", "C#", times=4)
    with block() as answer:
        answer.add(anthropic())
    let_writes_land()
    assert outcomes(table) == ["completed"]
    assert sum("tried again. The table " in warning for warning in warnings()) == 1


def test_after_a_few_answers_none_waits_for_a_hung_table_until_it_is_back(
    block, hung, table, monkeypatch
):
    waits, wait = [], writer.wait
    monkeypatch.setattr(writer, "wait", lambda *given: waits.append(1) or wait(given[0], 0.01))
    for index in range(10):
        with block(message_id=index):
            pass
    assert len(waits) == writer.MOST_WAITS_IN_VAIN
    monkeypatch.setattr(writer, "wait", wait)
    hung.set()
    let_writes_land()
    with block(message_id=10):
        pass
    assert outcomes(table) == ["completed"] * 11


def test_what_is_dropped_is_counted(block, hung, table, monkeypatch, warnings):
    monkeypatch.setattr(writer, "MOST_WAITING", 4)
    monkeypatch.setattr(writer, "MOST_THREADS", 1)

    async def many():
        for index in range(10):
            with block(message_id=index):
                pass

    asyncio.run(many())
    hung.set()
    let_writes_land()
    recorded = outcomes(table).count("completed")
    assert 0 < recorded < 10
    assert warnings()[-1].endswith(f"for the table.). Lost so far: {10 - recorded}.")


def test_a_refused_write_is_counted_and_not_repeated(block, wire, warnings):
    wire.inject(denied, times=ALWAYS)
    for index in range(2):
        with block(message_id=index):
            pass
    let_writes_land()
    assert [line.split("). ")[-1] for line in warnings()] == ["Lost so far: 1.", "Lost so far: 2."]


def test_what_shutdown_cannot_wait_for_is_counted(block, hung, monkeypatch, warnings):
    monkeypatch.setattr(writer, "SHUTDOWN_SECONDS", 0.05)

    async def two():
        for index in range(2):
            with block(message_id=index):
                pass

    asyncio.run(two())
    let_writes_land()
    assert warnings()[-1].startswith("2 answers are not recorded (The table did not answer before")


def test_on_lambda_a_plain_with_in_an_event_loop_waits_for_its_write(block, wire, table):
    os.environ["AWS_LAMBDA_FUNCTION_NAME"] = "chat"
    wire.inject(lambda _: time.sleep(0.1), "UpdateItem", times=ALWAYS)

    async def handler():
        with block() as answer:
            answer.add(anthropic())
        return outcomes(table)

    assert asyncio.run(handler()) == ["completed"]


def test_on_lambda_a_failure_after_the_block_is_waited_for_and_timed(block, wire, table):
    os.environ["AWS_LAMBDA_FUNCTION_NAME"] = "chat"
    with block() as answer:
        pass
    wire.inject(lambda _: time.sleep(0.1), "UpdateItem", times=ALWAYS)
    time.sleep(0.2)
    answer.failed()
    (row,) = table.rows("C#")
    assert (row["outcome"], row["turnDurationMs"] >= 200) == ("error", True)


SLOW_APP = """
import asyncio, os, signal, sys, time
import boto3
from response_feedback.recorder import Recorder

client = boto3.client("dynamodb")
client.meta.events.register("before-send.dynamodb", lambda **_: time.sleep(0.2))
recorder = Recorder(client=client)

def reply(index):
    with recorder.answer(user_id="user-1", session_id="s1", message_id=index) as answer:
        answer.cached()

async def app(scope, receive, send):
    await receive()
    await send({"type": "lifespan.startup.complete"})
    reply(0)
    os.kill(os.getpid(), signal.SIGTERM)
    await receive()
    reply(1)
    await send({"type": "lifespan.shutdown.complete"})

async def two():
    reply(0)
    reply(1)

if sys.argv[1] == "uvicorn":
    import uvicorn
    uvicorn.run(app, port=0, lifespan="on", log_level="error")
asyncio.run(two())
if sys.argv[1] == "SIGTERM":
    os.kill(os.getpid(), signal.SIGTERM)
"""


@pytest.mark.parametrize(
    ("end", "code"), [("exit", 0), ("SIGTERM", -signal.SIGTERM), ("uvicorn", -signal.SIGTERM)]
)
def test_a_normal_shutdown_loses_nothing_and_ends_as_it_would_have(table, end, code):
    environment = os.environ | {"FEEDBACK_TABLE": table.resource.name}
    with running(sys.executable, "-c", SLOW_APP, end, env=environment, stdout=PIPE) as app:
        assert app.wait(60) == code
    assert outcomes(table) == ["completed"] * 2


def test_a_recorder_with_no_table_says_how_to_give_one():
    with pytest.raises(InvalidInput, match="FEEDBACK_TABLE"):
        Recorder()
