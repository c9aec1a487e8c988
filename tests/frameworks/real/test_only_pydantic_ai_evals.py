import asyncio
import time
from dataclasses import dataclass
from importlib import import_module

import pytest
from anyio import to_thread
from pydantic_evals.evaluators import Evaluator
from pydantic_evals.online import OnlineEvalConfig, wait_for_evaluations

from response_feedback.recording.writing.shutdown import drain
from tests.frameworks.cases import SONNET, Says
from tests.frameworks.real.on_pydantic_ai import agent_on
from tests.frameworks.stored import assert_stored, ids, stored

JUDGE_SECONDS = 1
ALONE = {"usd": SONNET, "calls": 1, "failed_calls": 0, "ending": "complete", "tool_calls": None}


@pytest.fixture
def example(app):
    return import_module("with_pydantic_evals")


def verdict(passes):
    result = {"reason": "PRIVATE", "pass": passes, "score": int(passes)}
    return Says(result=result, seconds=JUDGE_SECONDS)


def scores(app):
    drain()
    rows = app.table.resource.scan()["Items"]
    times = {row["timestamp"]: int(row["messageId"]) for row in rows if "timestamp" in row}
    entries = [entry.split() for row in rows for entry in row.get("scoreEntries", ())]
    return {times[attempt]: named for named, _, attempt in entries}


def test_the_example_scores_each_answer_and_the_judge_is_no_part_of_it(app, model, example):
    async def chat(message_id, passes):
        model.says(Says(), verdict(passes))
        began = time.monotonic()
        await example.reply("PRIVATE", **ids(message_id))
        took_ms = (time.monotonic() - began) * 1000
        await wait_for_evaluations()
        assert stored(app.table, message_id)["duration_ms"] <= took_ms

    async def both():
        await chat(1, True)
        await chat(2, False)

    asyncio.run(both())
    assert scores(app) == {1: "helpful@v1=1", 2: "helpful@v1=0"}
    for message_id in (1, 2):  # This also finds no text in any row.
        assert_stored(app.table, message_id, **ALONE, model="claude-sonnet-4-5-20250929")


def test_a_block_that_waits_for_its_evaluations_is_no_slower(app, model, example):
    async def chat():
        began = time.monotonic()
        async with app.recorder.answer(**ids()) as answer:
            await example.agent.run("PRIVATE", capabilities=[example.scoring(answer)])
            answered = time.monotonic()
            await wait_for_evaluations()
        return answered - began

    model.says(Says(), verdict(True))
    seconds = asyncio.run(chat())
    assert stored(app.table)["duration_ms"] < (seconds + JUDGE_SECONDS / 2) * 1000
    assert_stored(app.table, **ALONE)
    assert scores(app) == {1: "helpful@v1=1"}


@dataclass
class Blocking(Evaluator):
    """It overrides `evaluate_async`, as the library advises for one that blocks."""

    def evaluate(self, ctx):
        return bool(agent_on("openai").run_sync("PRIVATE").output)

    async def evaluate_async(self, ctx):
        return await to_thread.run_sync(self.evaluate, ctx)


def test_nor_does_an_apps_own_evaluator_count_even_if_its_call_fails(app, model):
    @OnlineEvalConfig().evaluate(Blocking())
    def respond():
        return agent_on("anthropic").run_sync("PRIVATE").output

    model.says(Says(), Says(status=400))
    with app.recorder.answer(**ids()):
        respond()
    asyncio.run(wait_for_evaluations())
    assert model.script == []
    assert_stored(app.table, **ALONE, outcome="completed")
