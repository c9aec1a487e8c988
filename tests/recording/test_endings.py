"""How an answer ended, whatever the provider, and whether or not anything was raised."""

import os
import signal
import sys
from contextlib import suppress
from datetime import timedelta

import pytest
from anthropic.types import Message
from google.genai.types import GenerateContentResponse
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from tests.support.chunks import chat_chunks, gemini_chunks
from tests.support.project import running, wait_until
from tests.support.responses import (
    HAIKU,
    SONNET,
    WORDS,
    anthropic,
    converse,
    gemini,
    openai_chat,
    openai_response,
)


def chat(reason, **message):
    message = {"role": "assistant", "content": WORDS} | message
    choices = [{"index": 0, "finish_reason": reason, "message": message}]
    return ChatCompletion.construct(**openai_chat() | {"choices": choices})


def response(status, *output, why=None):
    details = {"incomplete_details": why and {"reason": why}}
    return Response.construct(
        **openai_response() | {"status": status, "output": list(output)} | details
    )


def says(**part):
    return {"type": "message", "content": [part]}


def claude(reason, *content, model=SONNET, wrote=100):
    sent = anthropic(model, wrote=wrote) | {"stop_reason": reason}
    return Message.construct(**sent | ({"content": list(content)} if content else {}))


def bedrock(reason, *content):
    said = {"output": {"message": {"content": list(content)}}} if content else {}
    return converse() | {"stopReason": reason} | said


def google(reason, *parts):
    candidate = {"finishReason": reason, "content": {"parts": list(parts)}}
    return GenerateContentResponse.model_validate(gemini() | {"candidates": [candidate]})


TEXT = {"type": "output_text", "text": WORDS}
BLOCKED = {
    **{"modelVersion": "gemini-2.5-flash", "promptFeedback": {"blockReason": "OTHER"}},
    "usageMetadata": {"promptTokenCount": 1000, "totalTokenCount": 1000},
}
REPLIES = {
    "complete": [
        chat("stop"),
        chat("tool_calls", content=None, tool_calls=[{"type": "function"}]),
        response("completed", says(**TEXT)),
        response("completed", {"type": "function_call"}),
        claude("pause_turn"),
        claude("tool_use", {"type": "tool_use"}),
        bedrock("tool_use", {"toolUse": {"name": WORDS}}),
        google("STOP", {"functionCall": {"name": "any"}}),
        gemini_chunks()[-1],
    ],
    "truncated": [
        chat("length", content=""),
        response("incomplete", why="max_output_tokens"),
        response("incomplete", why="reasoning_deadline_exceeded"),
        claude("model_context_window_exceeded"),
        bedrock("max_tokens"),
        google("MAX_TOKENS"),
    ],
    "refused": [
        chat("content_filter"),
        chat("stop", content=None, refusal=WORDS),
        response("completed", says(type="refusal", refusal=WORDS)),
        response("incomplete", why="content_filter"),
        claude("refusal"),
        bedrock("guardrail_intervened"),
        google("IMAGE_SAFETY"),
        BLOCKED,
    ],
    "malformed": [
        claude("schema_enforcement_failed"),
        bedrock("malformed_model_output"),
        google("MALFORMED_FUNCTION_CALL"),
    ],
    "empty": [
        chat("stop", content=None),
        chat("stop", content=" \n"),
        response("completed", {"type": "reasoning"}),
        claude("end_turn", {"type": "thinking", "thinking": WORDS}),
        anthropic() | {"stop_reason": "end_turn", "content": []},
        bedrock("end_turn", {"reasoningContent": {"reasoningText": {"text": WORDS}}}),
        google("STOP"),
        google("STOP", {"text": WORDS, "thought": True}),
    ],
    None: [
        chat(WORDS),
        response("in_progress"),
        google("OTHER"),
        chat_chunks()[-1],
        {"model": SONNET, "usage": anthropic()["usage"]},
    ],
}


@pytest.mark.parametrize("ending", REPLIES)
def test_a_reply_gives_its_ending_and_is_still_paid_for(block, table, warnings, ending):
    for index, reply in enumerate(REPLIES[ending]):
        with block(message_id=index, model_id="us.amazon.nova-lite-v1:0") as answer:
            answer.add(reply)
    rows = table.rows("C#")
    found = [(row["modelInfo"]["recorded"].get("ending"), row["cost"] > 0) for row in rows]
    assert found == [(ending, True)] * len(REPLIES[ending])
    assert "PRIVATE" not in str([rows, warnings()])


def test_an_admin_sees_the_ending(block, facts):
    with block() as answer:
        answer.add(chat("length"))
    assert facts("outcome", "ending", "failedCalls") == ("completed", "truncated", None)


TITLE = claude("max_tokens", model=HAIKU, wrote=5)


def test_the_last_call_by_the_answers_model_says_how_it_ended(block, recorded):
    with block() as answer:
        for reply in (claude("max_tokens"), claude("end_turn"), TITLE):
            answer.add(reply)
    with block(part="title") as helper:
        helper.add(TITLE)
    assert recorded("model", "ending") == (SONNET, "complete")


@pytest.mark.parametrize("reply", [response("failed"), chat("error"), ConnectionError(WORDS)])
def test_a_call_that_failed_is_an_error_even_after_a_tool_step(block, recorded, reply):
    with block() as answer:
        answer.add(claude("tool_use", wrote=20))
        answer.add(reply)
    assert recorded("outcome", "ending", "failed_calls") == ("error", None, 1)


def test_a_retry_or_a_fallback_completes_the_answer_and_the_failures_are_counted(block, recorded):
    with block(model_id="gpt-4o") as answer:
        answer.add(TimeoutError(WORDS))
        answer.add(TimeoutError(WORDS))
        answer.add(claude("end_turn"))
    assert recorded("outcome", "ending", "model", "failed_calls", "cost_usd") == (
        *("completed", "complete", SONNET, 2, 0.0045),
    )


@pytest.mark.parametrize("retries", [0, 2])
def test_the_retries_that_boto_reports_are_failed_calls(block, recorded, retries):
    with block() as answer:
        answer.add(bedrock("end_turn") | {"ResponseMetadata": {"RetryAttempts": retries}})
    assert recorded("failed_calls") == retries


def test_a_title_that_fails_does_not_fail_the_answer(block, recorded):
    with block() as answer:
        answer.add(claude("end_turn"))
        answer.add(TimeoutError(), model_id=HAIKU)
    assert recorded("outcome", "ending", "failed_calls") == ("completed", "complete", 1)


def test_an_error_that_the_app_catches_leaves_no_call_and_no_known_cost(block, recorded):
    with block(model_id=SONNET), suppress(ConnectionError):
        raise ConnectionError
    assert recorded("outcome", "ending", "cost_usd", "model") == (
        *("completed", "noCall", None, SONNET),
    )


def test_the_app_can_say_that_it_failed(block, recorded):
    with block() as answer:
        answer.failed()
    assert recorded("outcome", "ending", "cost_usd") == ("error", None, None)


@pytest.mark.parametrize(
    ("replies", "expected"),
    [([claude("max_tokens")], ("truncated", 0.0045, 1000)), ([], ("noCall", None, None))],
)
def test_a_block_has_no_call_only_if_its_parts_have_none(block, recorded, replies, expected):
    with block(), block(part="writer") as helper:
        for reply in replies:
            helper.add(reply)
    assert recorded("ending", "cost_usd", "input_tokens") == expected


def test_a_cached_answer_is_complete_whatever_became_of_its_title(block, recorded):
    with block() as answer, block(part="title") as helper:
        answer.cached()
        helper.add(TITLE)
    assert recorded("ending", "cost_usd") == ("complete", 0.001025)


def test_empty_and_truncated_replies_count_in_the_guardrail(block, command):
    for index, reply in enumerate([chat("stop"), chat("stop", content=""), chat("length")]):
        with block(message_id=index, session_id=f"s{index}") as answer:
            answer.add(reply)
    incomplete = guardrails(command)["incomplete"]
    assert (incomplete["value"], incomplete["n"]) == (0.6667, 3)


def guardrails(command, *flags):
    os.environ["FEEDBACK_ARM_MINIMUM_N"] = "1"
    report = command("report", "--json", *flags).json()
    return {one["measure"]: one["rate"] for one in report["traffic"]["guardrails"]}


DYING_APP = """
import time
from response_feedback.recorder import Recorder

with Recorder().answer(user_id="user-1", session_id="s1", message_id=3) as answer:
    answer.choose("cheaper-model", control="a", candidate="b")
    time.sleep(60)
"""


def test_a_killed_process_leaves_an_answer_that_becomes_interrupted_on_its_side(
    table, command, recorded, clock
):
    assert command("rollout", "start", "cheaper-model").code == 0
    environment = os.environ | {"FEEDBACK_TABLE": table.resource.name}
    with running(sys.executable, "-c", DYING_APP, env=environment) as app:
        wait_until(lambda: "rollouts" in str(table.rows("C#")), seconds=60)
        app.send_signal(signal.SIGKILL)
    clock.shift(timedelta(minutes=14))
    assert recorded("outcome") is None
    clock.shift(timedelta(minutes=2))
    assert recorded("outcome", "cost_usd") == ("interrupted", None)
    assert list(recorded("rollouts")) == ["cheaper-model"]
    assert guardrails(command)["failed"]["value"] == 1


@pytest.mark.parametrize("is_swept", [False, True])
def test_a_late_close_replaces_an_interruption(block, command, recorded, clock, tmp_path, is_swept):
    flags = [f"--snapshot={tmp_path}"] * is_swept
    with block(model_id=SONNET) as answer:
        recorded("outcome")
        if is_swept:
            assert command("snapshot", "--to", tmp_path).code == 0
        clock.shift(timedelta(minutes=16))
        assert guardrails(command, *flags)["failed"]["value"] == 1
        answer.add(claude("end_turn"))
    assert guardrails(command, *flags)["failed"]["value"] == 0
