import asyncio

from pydantic_ai import Agent, RunContext

from tests.frameworks.cases import GPT, MODELS, SONNET, Says
from tests.frameworks.real.on_pydantic_ai import agent_on
from tests.frameworks.stored import assert_stored, ids


def test_a_runs_summed_usage_counts_once_beside_its_spans(app, model):
    model.says(Says(city="Oslo"), Says())
    with app.recorder.answer(**ids()) as answer:
        result = agent_on("anthropic").run_sync("PRIVATE")
        answer.add({"usage": result.usage}, model_id=MODELS["anthropic"])
    assert_stored(app.table, usd=2 * SONNET, calls=2, ending="complete")


def test_an_agent_that_a_tool_calls_counts_once(app, model):
    async def weather(context: RunContext, city: str) -> str:
        return (await agent_on("openai").run(city, usage=context.usage)).output

    model.says(Says(city="Oslo"), Says(), Says())
    with app.recorder.answer(**ids()) as answer:
        answer.add(Agent(f"anthropic:{MODELS['anthropic']}", tools=[weather]).run_sync("PRIVATE"))
    assert_stored(app.table, usd=2 * SONNET + GPT, calls=3, tool_calls=1)


def test_a_stream_of_text_is_counted_by_its_spans(app, model):
    async def text():
        async with agent_on("anthropic").run_stream("PRIVATE") as result:
            async for delta in result.stream_text(delta=True):
                yield delta

    async def request():
        async with app.recorder.answer(**ids()) as answer:
            chunks = answer.stream(text())
        return [chunk async for chunk in chunks]

    model.says(Says("truncated"))
    assert asyncio.run(request())
    assert_stored(app.table, usd=SONNET, outcome="completed", ending="truncated")
