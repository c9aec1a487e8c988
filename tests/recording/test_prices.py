"""What a call really cost: its tier, its fees, a framework's own usage, and a model's siblings."""

from types import SimpleNamespace

import pytest
from genai_prices.data_snapshot import get_snapshot

from response_feedback.recorder import Price, Recorder
from response_feedback.recording.pricing.price_list import find_listed
from tests.recording.conftest import MESSAGE
from tests.support.responses import SONNET, WORDS, anthropic, converse, gemini, openai_chat
from tests.support.responses import openai_response as gpt_5

NOVA = "us.amazon.nova-lite-v1:0"
SEARCH = {"type": "web_search_call", "action": {"type": "search", "query": WORDS}}
OPENED_PAGE = {"type": "web_search_call", "action": {"type": "open_page"}}
TWO_QUERIES = [{"groundingMetadata": {"webSearchQueries": [WORDS, "more"]}}]


def on_tier(tier, model="gpt-5"):
    counts = {"prompt_tokens": 10_000, "completion_tokens": 1000, "total_tokens": 11_000}
    return openai_chat(model, **counts) | {"service_tier": tier}


def of_sonnet(**usage):
    return {"model": SONNET, "usage": usage}


def by_langchain(model, usage, **about):
    return SimpleNamespace(
        type="ai",
        content=WORDS,
        usage_metadata=usage | {"total_tokens": usage["input_tokens"] + usage["output_tokens"]},
        response_metadata={"model_name": model, "finish_reason": "stop"} | about,
    )


def cached_by_langchain(**details):
    return {"input_tokens": 20_000, "output_tokens": 100, "input_token_details": details}


PRICED = {
    "the default tier": (on_tier("default"), 0.0225),
    "flex": (on_tier("flex"), 0.01125),
    "priority": (on_tier("priority"), 0.045),
    "flex, in a response": (gpt_5() | {"service_tier": "flex"}, 0.0027875),
    "Anthropic's batch": (anthropic(service_tier="batch"), 0.00225),
    "Anthropic's standard": (anthropic(service_tier="standard", speed="standard"), 0.0045),
    "two searches": (gpt_5() | {"output": [SEARCH, SEARCH, OPENED_PAGE]}, 0.025575),
    "searches as billed": (
        gpt_5() | {"output": [SEARCH] * 2, "tool_usage": {"web_search": {"num_requests": 1}}},
        0.015575,
    ),
    "a file search": (gpt_5() | {"output": [{"type": "file_search_call"}]}, 0.008075),
    "Anthropic's searches": (anthropic(server_tool_use={"web_search_requests": 2}), 0.0245),
    "Gemini 2's searches": (gemini() | {"candidates": TWO_QUERIES}, 0.036388),
    "LangChain": (by_langchain("gpt-4.1", cached_by_langchain(cache_read=19_000)), 0.0123),
    "LangChain on a tier": (
        by_langchain(
            "gpt-4.1", cached_by_langchain(priority_cache_read=19_000), service_tier="priority"
        ),
        0.021525,
    ),
    "Pydantic AI": (
        of_sonnet(input_tokens=5000, cache_read_tokens=4000, output_tokens=200, details={}, cost=9),
        0.0072,
    ),
    "Vercel": (
        of_sonnet(
            inputTokens=5000,
            outputTokens=200,
            cachedInputTokens=4000,
            inputTokenDetails={"noCacheTokens": 1000, "cacheReadTokens": 4000},
        ),
        0.0072,
    ),
    "a key that counts nothing": (anthropic(inference_geo="global", queue_time=0.2), 0.0045),
    "Bedrock's repeated counts": (
        converse(cacheReadInputTokens=1000, cacheReadInputTokenCount=1000),
        0.000099,
    ),
    "a release": (openai_chat("claude-sonnet-4-5@20250929"), 0.0045),
}
NOT_TRACKED = {
    "a tier with no price": (on_tier("scale"), "service tier"),
    "a model with no such tier": (on_tier("flex", "gpt-4.1"), "service tier"),
    "Bedrock's tier": (converse() | {"serviceTier": {"type": "priority"}}, "service tier"),
    "a tool with no price": (gpt_5() | {"output": [{"type": "image_generation_call"}]}, "images"),
    "Gemini's own tool loop": (
        gemini() | {"automatic_function_calling_history": [WORDS]},
        "leave out some steps",
    ),
    "a sibling": (gemini() | {"modelVersion": "gemini-2.5-pro-lite"}, "no price is known"),
    "a smaller size": (gemini() | {"modelVersion": "gemini-1.5-flash-8b"}, "no price is known"),
    "a later version": (anthropic("claude-sonnet-4-5-1"), "no price is known"),
    "an unknown count": (anthropic(cached_input_tokens=900), "unknown shape"),
    "Vercel's older usage": (
        of_sonnet(inputTokens=5000, outputTokens=200, cachedInputTokens=4000),
        "unknown shape",
    ),
    "zeros": (openai_chat(prompt_tokens=0, completion_tokens=0, total_tokens=0), "lacks"),
    "a sum past the long-prompt price": (
        of_sonnet(input_tokens=300_000, output_tokens=200, requests=5, details={}),
        "sums several calls",
    ),
}


@pytest.mark.parametrize(("response", "usd"), PRICED.values(), ids=PRICED)
def test_a_call_costs_what_is_billed(block, recorded, warnings, response, usd):
    with block(model_id=NOVA) as answer:
        answer.add(response)
    assert (recorded("cost_usd"), warnings()) == (usd, [])


@pytest.mark.parametrize(("response", "cause"), NOT_TRACKED.values(), ids=NOT_TRACKED)
def test_a_cost_that_would_be_a_guess_is_not_tracked(block, recorded, warnings, response, cause):
    with block(model_id=NOVA) as answer:
        answer.add(response)
    assert recorded("cost_usd") is None
    assert [cause in warning for warning in warnings()] == [True]


def test_a_search_costs_the_listed_fee_beside_the_apps_own_prices(table, recorded):
    recorder = Recorder(table.resource.name, prices={"gpt-5": Price(input=1, output=2)})
    with recorder.answer(**MESSAGE) as answer:
        answer.add(gpt_5() | {"output": [SEARCH]})
    assert recorded("cost_usd") == 0.012


@pytest.mark.parametrize(
    "name",
    [
        "gemini-2.5-pro-preview-05-06",
        "gemini-2.0-flash-001",
        "claude-3-5-haiku-latest",
        "gpt-5-nano-2025-08-07",
        "ft:gpt-4o-mini-2024-07-18:team:name:a1b2",
        "global.anthropic.claude-opus-4-5-20251101-v1:0",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "amazon.nova-pro-v1:0:300k",
        "us.meta.llama3-3-70b-instruct-v1:0",
    ],
)
def test_a_release_of_a_listed_model_is_no_sibling(name):
    assert find_listed(name, "openai" if name.startswith("ft:") else None, None)


def test_every_listed_model_is_found_by_its_own_name():
    own_names = [
        (provider.id, model.id)
        for provider in get_snapshot().providers
        for model in provider.models
        if provider.find_model(model.id) is model
    ]
    assert len(own_names) > 1000
    assert [one for one in own_names if not find_listed(one[1], one[0], None)] == []
