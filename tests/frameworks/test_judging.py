"""A judge's calls and time are no answer's, wherever it runs."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from threading import Event, Thread
from types import SimpleNamespace

import pytest
from starlette.concurrency import iterate_in_threadpool

from response_feedback.recording import judges, judging, ledger, lifecycle, streams
from tests.frameworks.stored import assert_stored, ids
from tests.frameworks.synthetic import USD, call, operation
from tests.support.chunks import anthropic_events
from tests.support.responses import SONNET, anthropic

ALONE = {"usd": USD, "calls": 1, "model": SONNET, "ending": "complete", "outcome": "completed"}
WHOLE = anthropic() | {"stop_reason": "end_turn"}


@pytest.fixture(autouse=True)
def passing(monkeypatch):
    """Only this moves the clock on by seconds."""
    clock = SimpleNamespace(seconds=1.0, time_ns=time.time_ns)
    clock.monotonic = lambda: clock.seconds
    for module in (judges, judging, ledger, lifecycle, streams):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(streams, "IDLE_SECONDS", 1000)

    def move_on(seconds):
        clock.seconds += seconds

    return move_on


@pytest.fixture
def judge(recorder, tracer, passing):
    """It gives no counts once, and then writes far more than the answer did, and is cut off."""

    def run():
        with recorder.judging():
            call(tracer, request__model="gpt-4.1", usage__output_tokens=None)
            with tracer.start_as_current_span("tool", attributes=operation("execute_tool")):
                passing(5)
            long = {"usage__output_tokens": 900, "response__finish_reasons": ["length"]}
            call(tracer, request__model="gpt-4.1", **long)

    return run


@pytest.fixture
def answering(tracer, passing):
    def run():
        passing(2)
        call(tracer)

    return run


def test_in_the_block_and_in_an_agents_span_and_in_a_helper(
    recorder, tracer, table, judge, answering
):
    agent = tracer.start_as_current_span("agent", attributes=operation("invoke_agent"))
    with recorder.answer(**ids()), agent:
        judge()
        answering()
        with recorder.answer(**ids(), part="check"):
            judge()
    assert_stored(table, **ALONE, duration_ms=2000, tool_calls=None, failed_calls=0)
    assert_stored(table, part="check", calls=0)


def test_what_a_judge_adds_or_streams_is_left_out(recorder, table, passing):
    with recorder.answer(**ids()) as answer:
        answer.add(WHOLE)
        with recorder.judging():
            answer.add(TimeoutError())
            answer.tool_called(failed=True)
            assert list(answer.stream(anthropic_events())) == list(anthropic_events())
            passing(5)
    assert_stored(table, **ALONE, duration_ms=0, tool_calls=None, failed_calls=None)


def test_tasks_and_threads_that_start_in_it_are_the_judges(recorder, tracer, table, answering):
    async def request():
        async with recorder.answer(**ids()):
            answering()
            async with recorder.judging():
                task = asyncio.create_task(asyncio.to_thread(call, tracer))
                thread = Thread(target=call, args=[tracer])
                thread.start()
        await task
        thread.join()

    asyncio.run(request())
    assert_stored(table, **ALONE)


def test_judges_that_the_block_waits_for_take_none_of_its_time(recorder, table, judge, answering):
    with recorder.answer(**ids()), ThreadPoolExecutor(1) as pool:
        answering()
        for _ in range(2):
            pool.submit(judge).result()
    assert_stored(table, **ALONE, duration_ms=2000)


@pytest.mark.parametrize("then", ["a call", "other work"])
def test_a_judge_beside_the_answer_does_not_shorten_it(
    recorder, tracer, table, judge, answering, passing, then
):
    with recorder.answer(**ids()), ThreadPoolExecutor(1) as pool:
        answering()
        pool.submit(judge).result()  # It stands for one that ends while the answer still works.
        call(tracer) if then == "a call" else passing(1)
    assert_stored(table, duration_ms=7000 if then == "a call" else 8000)


def test_a_judge_that_outlives_the_block_leaves_its_row_alone(recorder, table, judge, answering):
    has_ended = Event()
    with recorder.answer(**ids()):
        answering()
        thread = Thread(target=lambda: has_ended.wait() and judge())
        thread.start()
    before = table.rows("C#")
    has_ended.set()
    thread.join()
    assert_stored(table, **ALONE, duration_ms=2000)
    assert table.rows("C#") == before


@pytest.mark.parametrize("generator_holds", ["the block", "the stream"])
def test_in_a_generator_that_a_server_pulls(recorder, table, judge, answering, generator_holds):
    def words():
        answering()
        yield "PRIVATE"
        judge()

    def whole():
        with recorder.answer(**ids()):
            yield from words()

    async def request():
        if generator_holds == "the block":
            return [word async for word in iterate_in_threadpool(whole())]
        with recorder.answer(**ids()) as answer:
            chunks = answer.stream(words())
        return [word async for word in iterate_in_threadpool(chunks)]

    asyncio.run(request())
    assert_stored(table, **ALONE, duration_ms=2000)


def test_a_user_who_has_it_all_and_leaves_during_the_judge_has_not_stopped_it(recorder, table):
    with suppress(asyncio.CancelledError), recorder.answer(**ids()) as answer:
        list(answer.stream(anthropic_events()))
        with recorder.judging():
            raise asyncio.CancelledError
    assert_stored(table, **ALONE)


def test_a_worker_that_a_judge_started_still_counts_for_later_answers(recorder, table):
    with recorder.judging():
        worker = copy_context()
    with recorder.answer(**ids()) as answer:
        worker.run(answer.add, WHOLE)
    assert_stored(table, **ALONE)
