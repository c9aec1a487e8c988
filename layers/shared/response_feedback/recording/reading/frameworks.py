"""Read agent frameworks' own messages and results. A reader gives None for what is not its own."""

from collections.abc import Mapping
from typing import Any

from response_feedback.recording.reading.endings import reason_in
from response_feedback.recording.reading.members import listed, member
from response_feedback.recording.reading.providers import openai_responses
from response_feedback.recording.reading.reply import Reply, is_text, usage_in

_LANGCHAIN_REASONS = (
    *("incomplete_details.reason", "finish_reason", "stop_reason", "stopReason", "status"),
    "done_reason",
)
_LANGCHAINS_OWN_IDS = ("lc_", "run-")


def langchain(message: object) -> Reply | None:
    kind = member(message, "type")
    if kind not in ("ai", "AIMessageChunk") and member(message, "response_metadata") is None:
        return None
    about, content = member(message, "response_metadata"), member(message, "content")
    blocks = content if isinstance(content, list) else [content]
    kinds = [member(block, "type") for block in blocks]
    refusal = member(message, "additional_kwargs.refusal") or "refusal" in kinds
    # A chunk's arguments are incomplete until the last one has come.
    is_malformed = member(message, "invalid_tool_calls") and kind != "AIMessageChunk"
    provider_id = member(about, "id") or member(message, "id")
    searches = kinds.count("web_search_call") or member(
        about, "usage.server_tool_use.web_search_requests"
    )
    return Reply(
        model=member(about, "model_name", "model", "model_id"),
        provider="aws" if "bedrock" in str(member(about, "model_provider")) else None,
        id=None if str(provider_id).startswith(_LANGCHAINS_OWN_IDS) else provider_id,
        usage=usage_in(member(message, "usage_metadata")),
        tiers=(member(about, "service_tier", "usage.service_tier"), member(about, "usage.speed")),
        fees={"web_searches": searches} if searches else {},
        reason=reason_in(member(about, *_LANGCHAIN_REASONS)),
        has_text=any(is_text(block) or is_text(member(block, "text")) for block in blocks)
        or any(str(one).startswith(("image", "audio")) for one in kinds),
        has_tool_call=bool(member(message, "tool_calls") or member(message, "tool_call_chunks")),
        overriding_ending="refused" if refusal else "malformed" if is_malformed else None,
        retries=member(about, "ResponseMetadata.RetryAttempts"),
        is_chunk=kind == "AIMessageChunk" or content is None,
        usage_adds_up=True,
    )


def pydantic_ai(result: object) -> list[Reply] | None:
    """A result's usage sums its calls, which can differ in model and price, so each is read."""
    if member(result, "kind") == "response" and member(result, "parts") is not None:
        return [_pydantic_ai_response(result)]
    if not callable(new_messages := member(result, "new_messages")):
        return None
    responses = [one for one in new_messages() if member(one, "kind") == "response"]
    replies = [_pydantic_ai_response(one) for one in responses]
    # An agent that a tool called shares the usage, and keeps its messages to itself.
    return _noting_hidden_calls(replies, member(result, "usage.requests"))


def _pydantic_ai_response(response: object) -> Reply:
    parts = [(member(part, "part_kind"), part) for part in listed(response, "parts")]
    details = member(response, "provider_details")
    return Reply(
        model=member(response, "model_name"),
        provider=member(response, "pricing_provider", "provider_name"),
        id=member(response, "provider_response_id"),
        usage=usage_in(member(response, "usage")),
        tiers=(member(details, "service_tier"),),
        reason=reason_in(member(response, "finish_reason") or member(details, "finish_reason")),
        has_text=any(
            kind == "file" or (kind == "text" and is_text(member(part, "content")))
            for kind, part in parts
        ),
        has_tool_call=any(kind == "tool-call" for kind, _ in parts),
        overriding_ending="refused" if member(details, "refusal") else None,
        retries=len(listed(response, "failed_attempts")) or None,
    )


def openai_agents(result: object) -> list[Reply] | None:
    """Its responses name no model, and no reason for their end."""
    if not isinstance(responses := member(result, "raw_responses"), list):
        return None
    replies = [
        (openai_responses(one) or Reply())._replace(id=member(one, "response_id"))
        for one in responses
    ]
    return _noting_hidden_calls(replies, member(result, "context_wrapper.usage.requests"))


def _noting_hidden_calls(replies: list[Reply], requests: int | None) -> list[Reply]:
    if replies and (requests or 0) > len(replies):
        return [*replies[:-1], replies[-1]._replace(hides_calls=True)]
    return replies


def strands(result: object) -> list[Reply] | None:
    """Its `accumulated_usage` covers the agent's whole life, so only this run's cycles count."""
    if member(result, "metrics.accumulated_usage") is None:
        return None
    cycles = listed(result, "metrics.latest_agent_invocation.cycles")
    replies = [Reply(usage=_with_cached(usage_in(member(one, "usage")))) for one in cycles]
    *earlier, last = replies or [Reply()]
    blocks = listed(result, "message.content")
    last = last._replace(
        reason=reason_in(member(result, "stop_reason")),
        has_text=any(
            is_text(member(one, "text")) or member(one, "citationsContent") for one in blocks
        ),
        has_tool_call=any(member(one, "toolUse") for one in blocks),
    )
    return [*earlier, last]


def shows_output(event: object) -> bool:
    """Whether an agent's event gives text or a tool call. Its cost comes by spans, or by `add`."""
    if isinstance(event, tuple):  # LangGraph gives each chunk with its metadata.
        return any(reply.has_output for reply in map(langchain, event) if reply)
    if member(event, "type") == "raw_response_event":  # OpenAI Agents
        return (openai_responses(member(event, "data")) or Reply()).has_output
    if member(event, "event_kind") == "part_start":  # Pydantic AI
        return member(event, "part.part_kind") not in (None, "thinking")
    return isinstance(event, Mapping) and (
        "data" in event or "current_tool_use" in event
    )  # Strands


def _with_cached(usage: Mapping[str, Any]) -> dict[str, Any]:
    """Strands uses Bedrock's keys for every provider. Only the total tells what its input means."""
    if not usage.get("totalTokens"):
        return {}
    return {
        "input_tokens": usage["totalTokens"] - usage["outputTokens"],
        "output_tokens": usage["outputTokens"],
        "cache_read_tokens": usage.get("cacheReadInputTokens", 0),
        "cache_write_tokens": usage.get("cacheWriteInputTokens", 0),
    }
