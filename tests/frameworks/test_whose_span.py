"""Threads and tasks that a block starts belong to it, and two answers at once never mix."""

import asyncio
import queue
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from threading import Barrier, Event, Thread, Timer

import pytest
from opentelemetry import trace
from starlette.concurrency import iterate_in_threadpool

from response_feedback.recorder import Recorder
from tests.frameworks.stored import assert_stored, ids
from tests.frameworks.synthetic import USD, call, chat, operation


@pytest.fixture
def pool():
    with ThreadPoolExecutor(1) as shared:
        yield shared


def started(thread):
    thread.start()
    return thread


def test_threads_timers_and_tasks_belong_to_the_block_that_starts_them(recorder, tracer, table):
    class Subclass(Thread):
        def run(self):
            asyncio.run(asyncio.to_thread(call, tracer))

    with recorder.answer(**ids()):
        for thread in (Thread(target=call, args=[tracer]), Timer(0, call, [tracer]), Subclass()):
            started(thread).join()
    assert_stored(table, usd=3 * USD)


def test_a_shared_pools_job_belongs_to_whoever_submits_it(recorder, tracer, table, pool):
    def answer(message):
        with recorder.answer(**ids(message)):
            all_open.wait()
            list(pool.map(call, [tracer] * message))
            all_open.wait()
            all_open.wait()

    all_open = Barrier(3, timeout=20)
    threads = [started(Thread(target=answer, args=[message])) for message in (1, 2)]
    all_open.wait()
    all_open.wait()
    pool.submit(call, tracer).result()  # This one is in no block.
    all_open.wait()
    for message, thread in enumerate(threads, 1):
        thread.join()
        assert_stored(table, message, usd=message * USD)


def test_tasks_at_once_never_mix(recorder, tracer, table):
    async def calling():
        with tracer.start_as_current_span("chat", attributes=chat()):
            await asyncio.sleep(0.01)

    async def answer(message):
        async with recorder.answer(**ids(message)):
            await asyncio.gather(*(calling() for _ in range(message)))

    async def all_at_once():
        await asyncio.gather(*map(answer, (1, 2, 3)))

    asyncio.run(all_at_once())
    for message in (1, 2, 3):
        assert_stored(table, message, usd=message * USD)


def test_a_title_that_the_block_does_not_wait_for_counts(recorder, tracer, table):
    async def title():
        call(tracer)

    async def request():
        async with recorder.answer(**ids()):
            call(tracer)
            task = asyncio.create_task(title())
        call(tracer)  # This one is in no block.
        await task

    asyncio.run(request())
    assert_stored(table, usd=2 * USD)


def test_a_job_that_waits_in_a_pool_is_not_the_next_answers(recorder, tracer, table, pool):
    pool.submit((free := Event()).wait, 20)
    with recorder.answer(**ids(1)):
        job = pool.submit(call, tracer)
    with recorder.answer(**ids(2)):
        free.set()
        job.result()
    assert_stored(table, 1, usd=USD)
    assert_stored(table, 2, ending="noCall")


def test_a_worker_that_one_block_started_does_not_give_it_later_calls(recorder, tracer, table):
    def work():
        with tracer.start_as_current_span("worker"):
            while jobs.get():
                call(tracer)
                jobs.task_done()

    jobs = queue.Queue()
    for message in (1, 2):
        with recorder.answer(**ids(message)):
            if message == 1:
                worker = started(Thread(target=work))
            jobs.put(True)
            jobs.join()
    jobs.put(False)
    worker.join()
    assert_stored(table, 1, usd=USD)
    assert_stored(table, 2, usd=None)


def test_nor_does_it_give_it_the_calls_of_an_answer_that_was_open_all_along(
    recorder, tracer, table
):
    def work():
        while jobs.get():
            call(tracer)
            jobs.task_done()

    async def first():
        with recorder.answer(**ids(1)):
            worker = started(Thread(target=work))
            await asyncio.sleep(0)
            jobs.put(True)
            jobs.join()
        return worker

    async def second(ended):
        with recorder.answer(**ids(2)):
            worker = await ended
            jobs.put(True)
            jobs.put(False)
            worker.join()

    async def both():
        ended = asyncio.create_task(first())
        await asyncio.create_task(second(ended))

    jobs = queue.Queue()
    asyncio.run(both())
    assert_stored(table, 1, usd=USD)


def test_an_agents_run_belongs_to_its_answer_to_the_end(recorder, tracer, table):
    with recorder.answer(**ids(1)):
        agent = tracer.start_span("agent", attributes=operation("invoke_agent"))
    with recorder.answer(**ids(2)) as other:
        other.cached()
    with trace.use_span(agent, end_on_exit=True):
        call(tracer)
    assert_stored(table, 1, usd=USD, ending="complete")


@pytest.mark.parametrize("pulled", ["by Starlette", "in turns"])
def test_a_block_in_a_generator_has_its_own_calls(recorder, tracer, table, pool, pulled):
    @contextmanager
    def the_apps_own(message):
        with recorder.answer(**ids(message)):
            yield

    def body(message):
        with the_apps_own(message) if message == 1 else recorder.answer(**ids(message)):
            for _ in range(message):
                yield
                call(tracer)
                pool.submit(copy_context().run, call, tracer).result()
            with recorder.answer(**ids(message), part="title"):
                yield
                call(tracer)
            yield
            call(tracer)

    async def send(chunks):
        return [chunk async for chunk in iterate_in_threadpool(chunks)]

    async def serve():
        await asyncio.gather(*map(send, bodies))

    bodies = [body(1), body(2)]
    if pulled == "by Starlette":
        asyncio.run(serve())
    else:
        for chunks in bodies * 5:
            next(chunks, None)
    call(tracer)
    for message in (1, 2):
        assert_stored(table, message, usd=(2 * message + 1) * USD)
        assert_stored(table, message, "title", usd=USD)


def test_a_generators_block_can_end_inside_another_block(recorder, tracer, table):
    def body():
        with recorder.answer(**ids(1)):
            yield

    next(left := body())
    with recorder.answer(**ids(2)):
        left.close()
        call(tracer)
    assert_stored(table, 2, usd=USD)


def test_a_part_takes_the_calls_inside_it(recorder, tracer, table):
    agent = operation("invoke_agent")
    with recorder.answer(**ids()), tracer.start_as_current_span("agent", attributes=agent):
        with recorder.answer(**ids(), part="search"):
            call(tracer)
        call(tracer)
        call(tracer)
    assert_stored(table, usd=2 * USD)
    assert_stored(table, part="search", usd=USD)


def test_each_recorder_has_its_own_processor(recorder, tracer_provider, tracer, table):
    second, without = Recorder(table.resource.name), Recorder(table.resource.name)
    tracer_provider.add_span_processor(second.span_processor())
    with recorder.answer(**ids(1)), second.answer(**ids(2)), without.answer(**ids(3)):
        call(tracer)
    assert_stored(table, 1, usd=USD)
    assert_stored(table, 2, usd=USD)
    assert_stored(table, 3, ending="noCall")


def test_a_stream_keeps_its_calls_when_it_is_pulled_in_another_block(recorder, tracer, table):
    def text():
        for _ in range(2):
            call(tracer)
            yield "PRIVATE"

    with recorder.answer(**ids(1)) as answer:
        chunks = answer.stream(text())
    with recorder.answer(**ids(2)):
        assert len(list(chunks)) == 2
    assert_stored(table, 1, usd=2 * USD, ending="complete")
    assert_stored(table, 2, ending="noCall")
