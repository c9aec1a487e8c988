"""`answer.stream` passes each chunk on, and keeps the answer open until the stream is over."""

import asyncio
import gc
import time
from contextlib import suppress

import anthropic as anthropic_sdk
import boto3
import openai
import pytest
from google import genai

from tests.support.chunks import (
    anthropic_events,
    chat_chunks,
    converse_events,
    gemini_chunks,
    responses_events,
    streaming_provider,
)
from tests.support.project import wait_until
from tests.support.responses import HAIKU, SONNET, WORDS, Explodes, anthropic

NOVA = "us.amazon.nova-lite-v1:0"
ASKED = {"model": "any", "messages": []}


@pytest.fixture(scope="module")
def provider():
    with streaming_provider() as started:
        yield started


def by_openai_chat(url):
    client = openai.OpenAI(base_url=url, api_key="none")
    yield from client.chat.completions.create(**ASKED, stream=True)


def by_openai_chats_helper(url):
    with openai.OpenAI(base_url=url, api_key="none").chat.completions.stream(**ASKED) as events:
        yield from events


def by_openai_responses(url):
    yield from openai.OpenAI(base_url=url, api_key="none").responses.create(stream=True)


def by_anthropic(url):
    client = anthropic_sdk.Anthropic(base_url=url, api_key="none")
    yield from client.messages.create(**ASKED, max_tokens=9, stream=True)


def by_anthropics_helper(url):
    client = anthropic_sdk.Anthropic(base_url=url, api_key="none")
    with client.messages.stream(**ASKED, max_tokens=9) as events:
        yield from events


def by_gemini(url):
    client = genai.Client(api_key="none", http_options={"base_url": url})
    yield from client.models.generate_content_stream(model="any", contents="Hello")


def by_converse(url):
    client = boto3.client("bedrock-runtime", endpoint_url=url)
    yield from client.converse_stream(modelId="any")["stream"]


SDKS = [
    (by_openai_chat, chat_chunks, 0.0035),
    (by_openai_chats_helper, chat_chunks, 0.0035),
    (by_openai_responses, responses_events, 0.005575),
    (by_anthropic, anthropic_events, 0.0045),
    (by_anthropics_helper, anthropic_events, 0.0045),
    (by_gemini, gemini_chunks, 0.001388),
    (by_converse, converse_events, 0.000084),
]


@pytest.mark.parametrize(("sdk", "script", "usd"), SDKS)
def test_each_sdks_stream_gives_its_cost_and_ending(
    block, recorded, provider, warnings, sdk, script, usd
):
    provider.script = script()
    with block(model_id=NOVA) as answer:
        chunks = list(sdk(provider.url))
        assert list(map(id, answer.stream(chunks))) == list(map(id, chunks))
    assert recorded("outcome", "ending", "calls", "cost_usd") == ("completed", "complete", 1, usd)
    assert warnings() == []


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        *((script(text=" "), "empty") for _, script, _ in SDKS[1:] if script is not chat_chunks),
        (chat_chunks(text=""), "empty"),
        (chat_chunks("length"), "truncated"),
        (chat_chunks("a_new_reason"), None),
        (chat_chunks(None), None),
        (anthropic_events("refusal"), "refused"),
        (gemini_chunks("SAFETY"), "refused"),
        (converse_events("malformed_tool_use"), "malformed"),
    ],
)
def test_a_stream_ends_as_its_model_says(block, recorded, script, ending):
    with block(model_id=NOVA) as answer:
        list(answer.stream(script))
    assert recorded("outcome", "ending") == ("completed", ending)
    assert recorded("cost_usd") > 0


def test_an_incomplete_response_is_truncated_and_paid_for(block, recorded, provider):
    usage = {"input_tokens": 10_000, "output_tokens": 8000, "total_tokens": 18_000}
    why = {"reason": "max_output_tokens"}
    provider.script = responses_events("incomplete", usage=usage, incomplete_details=why)
    with block() as answer:
        list(answer.stream(by_openai_responses(provider.url)))
    assert recorded("outcome", "ending", "cost_usd") == ("completed", "truncated", 0.0925)


def test_a_failed_response_is_an_error_though_nothing_is_raised(block, recorded, provider):
    provider.script = responses_events("failed", usage=None, error={"message": WORDS})
    with block() as answer:
        list(answer.stream(by_openai_responses(provider.url)))
    assert recorded("outcome", "ending", "cost_usd", "failed_calls", "model") == (
        *("error", None, None, 1, "gpt-5-2025-08-07"),
    )


def slowly(chunks, *, then=None):
    for chunk in chunks:
        time.sleep(0.05)
        yield chunk
    if then:
        raise then


async def asynchronously(chunks):
    for chunk in chunks:
        await asyncio.sleep(0)
        yield chunk


def test_an_answer_is_open_until_its_stream_fails_after_the_block(block, recorded):
    with block() as answer:
        chunks = answer.stream(slowly(anthropic_events()[:4], then=ConnectionError(WORDS)))
    assert recorded("outcome") is None
    with pytest.raises(ConnectionError):
        list(chunks)
    assert recorded("outcome", "cost_usd", "model") == ("error", None, SONNET)
    first_token_ms, duration_ms = recorded("first_token_ms", "duration_ms")
    assert 150 <= first_token_ms <= duration_ms - 50


def test_a_stream_that_begins_after_the_block_opens_the_answer_again(block, recorded):
    with block() as answer:
        pass
    chunks = answer.stream(chat_chunks())
    assert recorded("outcome", "ending") == (None, None)
    list(chunks)
    assert recorded("outcome", "ending", "cost_usd") == ("completed", "complete", 0.0035)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("taken", "expected"),
    [(3, ("stopped", None, None)), (5, ("completed", "complete", 0.0045))],
    ids=["before its ending", "after its ending"],
)
def test_leaving_a_stream_stops_the_answer_only_before_its_ending(
    block, recorded, is_async, taken, expected
):
    events = anthropic_events()

    async def reply():
        async with block() as answer:
            async for event in answer.stream(asynchronously(events)):
                if event is events[taken - 1]:
                    break

    if is_async:
        asyncio.run(reply())
    else:
        with block() as answer:
            next(event for event in answer.stream(events) if event is events[taken - 1])
    assert recorded("outcome", "ending", "cost_usd") == expected


def test_a_stream_that_is_dropped_unread_is_stopped_and_not_free(block, recorded):
    with block() as answer:
        chunks = answer.stream(chat_chunks())
    del chunks
    assert recorded("outcome", "cost_usd") == ("stopped", None)


@pytest.mark.parametrize(("reason", "outcome"), [("stop", "completed"), ("tool_calls", "stopped")])
def test_a_user_who_leaves_after_the_last_word_has_not_stopped_it(block, recorded, reason, outcome):
    chunks = chat_chunks(reason)
    if reason == "tool_calls":
        chunks[1]["choices"][0]["delta"] = {"tool_calls": [{"index": 0}]}

    def body():
        with block() as answer:
            yield from answer.stream(chunks)
            yield "[DONE]"

    next(chunk for chunk in body() if chunk == "[DONE]")
    assert recorded("outcome", "cost_usd") == (outcome, 0.0035)


def test_a_fallback_after_a_broken_stream_completes_the_answer(block, recorded):
    with block() as answer:
        with suppress(ConnectionError):
            list(answer.stream(slowly([], then=ConnectionError())))
        answer.add(anthropic(HAIKU, wrote=5) | {"stop_reason": "end_turn"})
    assert recorded("outcome", "ending", "failed_calls", "model", "cost_usd") == (
        *("completed", "complete", 1, HAIKU, 0.001025),
    )


def test_a_title_made_after_the_user_left_does_not_complete_the_answer(block, recorded):
    with block() as answer:
        next(answer.stream(anthropic_events()))
        answer.add(anthropic(HAIKU, wrote=5) | {"stop_reason": "end_turn"})
    assert recorded("outcome", "model", "cost_usd") == ("stopped", SONNET, None)


@pytest.mark.parametrize(
    ("script", "usd"),
    [
        (chat_chunks("tool_calls", call_id="a") + chat_chunks(call_id="b"), 0.007),
        (anthropic_events("tool_use") + anthropic_events(), 0.009),
        (gemini_chunks() + gemini_chunks(), 0.002776),
    ],
)
def test_one_stream_can_carry_several_calls(block, recorded, script, usd):
    with block() as answer:
        list(answer.stream(script))
    assert recorded("calls", "cost_usd") == (2, usd)


def test_a_call_counts_once_if_it_is_also_added_or_passed_on_twice(block, recorded):
    with block() as answer:
        list(answer.stream(answer.stream(anthropic_events())))
        answer.add(anthropic())
    assert recorded("calls", "cost_usd", "ending") == (1, 0.0045, "complete")


def test_a_stream_that_is_left_and_then_added_whole_is_one_complete_call(block, recorded):
    with block() as answer:
        next(answer.stream(anthropic_events()))
        answer.add(anthropic(wrote=10) | {"stop_reason": "end_turn"})
    assert recorded("outcome", "calls", "cost_usd") == ("completed", 1, 0.00315)


def test_a_stream_of_text_is_no_call_and_its_final_message_is_one(block, recorded):
    with block() as answer:
        list(answer.stream(WORDS.split()))
        answer.add(anthropic())
    assert recorded("calls", "cost_usd") == (1, 0.0045)
    assert recorded("first_token_ms") is not None


def test_a_stream_of_text_alone_is_no_call_and_the_log_says_what_to_do(block, recorded, warnings):
    with block() as answer:
        list(answer.stream(WORDS.split()))
    assert recorded("ending", "cost_usd") == ("noCall", None)
    assert ["add its final message" in warning for warning in warnings()] == [True]


@pytest.mark.parametrize(
    "chunks",
    [[{"words": WORDS}], [Explodes()] * 3, chat_chunks()[:3], gemini_chunks()[:1]],
    ids=["unknown", "unreadable", "with no usage", "cut off"],
)
def test_a_stream_that_cannot_be_counted_passes_and_makes_the_cost_unknown(
    block, recorded, warnings, chunks
):
    with block() as answer:
        answer.add(anthropic(HAIKU, wrote=5))
        assert list(answer.stream(chunks)) == chunks
    assert recorded("outcome", "calls", "cost_usd") == ("completed", 2, None)
    assert warnings()
    assert "PRIVATE" not in str(warnings())


def test_a_stream_of_both_kinds_stays_so(block, recorded):
    class Both(list):
        def __aiter__(self):
            return asynchronously(self)

    async def reply():
        async with block() as answer:
            list(answer.stream(Both(chat_chunks())))
            return [chunk async for chunk in answer.stream(Both(chat_chunks()))]

    assert asyncio.run(reply()) == chat_chunks()
    assert recorded("calls", "cost_usd") == (2, 0.007)


def test_a_stream_that_nobody_reads_is_stopped_until_it_is_read_again(block, recorded, monkeypatch):
    with block() as answer:
        chunks = answer.stream(chat_chunks())
    next(chunks)
    with monkeypatch.context() as for_now:
        for_now.setattr("response_feedback.recording.streams.IDLE_SECONDS", 0)
        wait_until(lambda: recorded("outcome") == "stopped")
    next(chunks)
    assert recorded("outcome") is None
    list(chunks)
    assert recorded("outcome", "calls", "cost_usd") == ("completed", 1, 0.0035)


def test_a_block_that_the_garbage_collector_closes_is_stopped(block, recorded, monkeypatch):
    monkeypatch.setattr("response_feedback.recording.streams.IDLE_SECONDS", 600)

    def body():
        with block() as answer:
            yield from answer.stream(chat_chunks())

    cycle = [body()]
    cycle.append(cycle)
    next(cycle[0])
    del cycle
    gc.collect()
    wait_until(lambda: recorded("outcome") == "stopped")
