"""Real frameworks against a stand-in, by their spans, by their own objects, and by both."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor
from starlette.concurrency import iterate_in_threadpool

from response_feedback.recorder import Recorder
from tests.frameworks.cases import CASES, FRESH, GPT, MODELS, SONNET, USD, Says
from tests.frameworks.stored import assert_stored, ids, stored
from tests.support.responses import WORDS

TOOL_LOOP = Says(city="Oslo"), Says()


async def drained(events):
    return [event async for event in events]


def test_the_guides_example_records_each_answer_of_one_agent_apart(app, model, caplog):
    model.says(Says(), Says())
    for message in (1, 2):
        assert app.example.reply("PRIVATE", **ids(message)).strip() == WORDS
    usd = SONNET if app.name in ("langchain", "strands") else GPT
    for message in (1, 2):
        assert_stored(app.table, message, usd=usd, ending="complete", outcome="completed")
    assert not [record for record in caplog.records if record.name.startswith("response_feedback")]


def test_spans_give_the_dollars_the_ending_and_the_errors(app, model, case_name):
    case = CASES[case_name]
    agent = app.driver.agent_on(*case.providers.split())
    model.says(*case.script)
    app.capture.begin()
    # Frameworks differ in which endings they raise for, so this app says sorry for all of them.
    with app.recorder.answer(**ids()), suppress(Exception):
        app.driver.run(agent)
    app.runs[case_name] = app.capture.steps
    app.capture.begin()
    assert not model.script
    assert_stored(app.table, **case.expected)


@pytest.mark.parametrize("has_spans", [True, False], ids=["with spans", "alone"])
def test_add_takes_the_frameworks_own_result(app, model, provider, has_spans):
    recorder = app.recorder if has_spans else Recorder(strict=True)
    agent = app.driver.agent_on(provider)
    for message in (1, 2):  # Strands' sums grow over an agent's life.
        model.says(*TOOL_LOOP)
        named = None if has_spans else MODELS[provider]
        with recorder.answer(**ids(message), model_id=named) as answer:
            for result in app.driver.run(agent):
                answer.add(result)
    # OpenAI Agents' result does not say how a call ended.
    ending = None if app.name == "openai_agents" and not has_spans else "complete"
    assert_stored(app.table, 2, usd=2 * USD[provider], calls=2, fresh=2 * FRESH, ending=ending)


def test_a_stream_that_outlives_its_block_is_counted_by_its_spans(app, model, provider):
    model.says(Says(city="Atlantis"), Says())

    async def request():
        async with app.recorder.answer(**ids()) as answer:
            events = answer.stream(app.driver.events(app.driver.agent_on(provider)))
        await asyncio.create_task(drained(events))

    asyncio.run(request())
    assert_stored(
        app.table, usd=2 * USD[provider], outcome="completed", ending="complete", tool_errors=1
    )
    assert stored(app.table)["first_token_ms"] > 0


def test_a_stream_of_events_with_no_spans_is_never_free(app, model):
    model.says(Says())

    async def request():
        async with Recorder(strict=True).answer(**ids()) as answer:
            await drained(answer.stream(app.driver.events(app.driver.agent_on("responses"))))

    asyncio.run(request())
    assert_stored(app.table, usd=None, outcome="completed", ending=None)


def test_a_user_who_leaves_in_the_middle_of_a_call_has_stopped_it(app, model):
    model.says(Says(), hangs=True)

    async def request():
        async with app.recorder.answer(**ids()) as answer:
            events = answer.stream(app.driver.events(app.driver.agent_on("responses")))
        sending = asyncio.create_task(drained(events))
        await asyncio.to_thread(model.is_hanging.wait, 20)
        sending.cancel()
        await asyncio.wait([sending])

    asyncio.run(request())
    assert_stored(app.table, usd=None, outcome="stopped", failed_calls=0)
    assert stored(app.table)["model"].startswith("gpt-4.1")


def test_answers_at_once_in_threads_and_in_tasks_never_mix(app, model):
    providers = dict(enumerate([*app.driver.PROVIDERS] * 2))
    model.says(*[Says()] * 2 * len(providers))

    def in_a_thread(message):
        with app.recorder.answer(**ids(message)):
            shared.submit(app.driver.run, app.driver.agent_on(providers[message])).result()

    async def in_a_task(message):
        async with app.recorder.answer(**ids(100 + message)):
            await drained(app.driver.events(app.driver.agent_on(providers[message])))

    async def all_tasks():
        await asyncio.gather(*map(in_a_task, providers))

    with ThreadPoolExecutor(2) as shared, ThreadPoolExecutor(4) as server:
        list(server.map(in_a_thread, providers))
    asyncio.run(all_tasks())
    for message, provider in providers.items():
        assert_stored(app.table, message, usd=USD[provider], calls=1)
        assert_stored(app.table, 100 + message, usd=USD[provider], calls=1)


def test_a_block_in_a_generator_that_starlette_pulls_keeps_its_later_calls(app, model):
    def body(message, provider):
        with app.recorder.answer(**ids(message)):
            for _ in range(2):
                yield "PRIVATE"
                app.driver.run(app.driver.agent_on(provider))

    async def requests():
        bodies = (body(*one) for one in providers.items())
        await asyncio.gather(*(drained(iterate_in_threadpool(one)) for one in bodies))

    providers = dict(enumerate(app.driver.PROVIDERS))
    model.says(*[Says()] * 2 * len(providers))
    asyncio.run(requests())
    for message, provider in providers.items():
        assert_stored(app.table, message, usd=2 * USD[provider], calls=2)


def test_openais_instrumentor_adds_the_service_tier(app, model):
    is_off = not OpenAIInstrumentor().is_instrumented_by_opentelemetry
    model.says(Says(tier="priority"))
    with ExitStack() as later:
        if is_off:
            OpenAIInstrumentor().instrument()
            later.callback(OpenAIInstrumentor().uninstrument)
        with app.recorder.answer(**ids()):
            app.driver.run(app.driver.agent_on("responses"))
    assert_stored(app.table, usd=1.75 * GPT, calls=1, ending="complete")
