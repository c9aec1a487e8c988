"""Read each provider's responses and chunks. A reader gives None for what is not its API's."""

from collections.abc import Mapping, Sequence
from typing import Any

from response_feedback.recording.reading.endings import reason_in
from response_feedback.recording.reading.members import listed, member
from response_feedback.recording.reading.reply import Reply, is_text, usage_in

_THE_RESPONSE_SO_FAR = ("response.created", "response.queued", "response.in_progress")
_GEMINI_MEDIA = ("inlineData", "inline_data", "fileData", "file_data")
_GEMINI_CALLS = ("functionCall", "function_call", "executableCode", "executable_code")
_CONVERSE_EVENTS = ("messageStart", "contentBlockStart", "contentBlockDelta", "messageStop")


def openai_chat(given: object) -> Reply | None:
    if member(given, "type") == "chunk":  # The SDK's `stream` helper wraps each one.
        given = member(given, "chunk")
    if member(given, "choices") is None:
        return None
    choice = next((one for one in listed(given, "choices") if not member(one, "index")), None)
    said = member(choice, "message", "delta")
    has_text = _has_text(member(said, "content")) or bool(member(said, "audio", "images"))
    return _counted(given)._replace(
        reason="error" if member(given, "error") else reason_in(member(choice, "finish_reason")),
        has_text=None if said is None else has_text,
        has_tool_call=bool(member(said, "tool_calls") or member(said, "function_call")),
        overriding_ending="refused" if member(said, "refusal") else None,
        is_chunk=member(choice, "message") is None,
    )


def openai_responses(given: object) -> Reply | None:
    kind = member(given, "type")
    if isinstance(kind, str) and (kind.startswith("response.") or kind == "error"):
        return _responses_event(kind, given)
    has_items = isinstance(member(given, "output"), list) and member(given, "usage", "status")
    if not (has_items or member(given, "object") == "response"):
        return None
    items = listed(given, "output")
    kinds = [str(member(item, "type")) for item in items]
    messages = (item for item in items if member(item, "type") == "message")
    parts = [part for message in messages for part in listed(message, "content")]
    status = member(given, "status")
    has_text = _has_text(parts) or "image_generation_call" in kinds
    return _counted(given)._replace(
        fees=_hosted_tools(given, kinds),
        reason=reason_in(member(given, "incomplete_details.reason") or status),
        has_text=None if member(given, "output") is None else has_text,
        has_tool_call=any(map(_awaits_the_app, kinds)),
        overriding_ending="refused" if any(member(part, "refusal") for part in parts) else None,
    )


def _responses_event(kind: str, event: object) -> Reply | None:
    if kind == "error":
        return Reply(reason="error", is_chunk=True)
    if (response := member(event, "response")) is None:
        has_text = kind == "response.output_text.delta" and is_text(member(event, "delta"))
        return Reply(
            has_text=has_text,
            has_tool_call=kind == "response.function_call_arguments.delta",
            overriding_ending="refused" if kind == "response.refusal.delta" else None,
            is_chunk=True,
        )
    reply = openai_responses(response) or _counted(response)
    if kind in _THE_RESPONSE_SO_FAR:
        return reply._replace(reason=None, is_chunk=True, is_first=kind == "response.created")
    reason = member(response, "incomplete_details.reason") or kind.removeprefix("response.")
    return reply._replace(reason=reason_in(reason))


def _awaits_the_app(kind: str) -> bool:
    """A search that OpenAI ran itself, with no text after it, leaves the user with nothing."""
    is_hosted = kind in ("web_search_call", "file_search_call", "code_interpreter_call", "mcp_call")
    return kind.endswith(("_call", "_request")) and not is_hosted


def _hosted_tools(response: object, kinds: Sequence[str]) -> dict[str, int]:
    searches = member(response, "tool_usage.web_search.num_requests")
    if searches is None:  # Opening a page that a search found is free.
        searches = sum(
            member(item, "type") == "web_search_call"
            and member(item, "action.type") in (None, "search")
            for item in listed(response, "output")
        )
    used = {
        "web_searches": searches,
        "storage_searches": kinds.count("file_search_call"),
        "code_executions": kinds.count("code_interpreter_call"),
        "generated_images": kinds.count("image_generation_call"),
    }
    return {fee: count for fee, count in used.items() if count}


def anthropic(given: object) -> Reply | None:
    match member(given, "type"):
        case "message" if member(given, "usage", "stop_reason") is not None:
            return _counted(given)._replace(
                reason=reason_in(member(given, "stop_reason")),
                has_text=_has_text(content) if (content := member(given, "content")) else False,
                has_tool_call=any(map(_is_tool_use, listed(given, "content"))),
                is_chunk=content is None,
            )
        case "message_start":
            return _counted(member(given, "message"))._replace(is_chunk=True, is_first=True)
        case "content_block_start":
            block = member(given, "content_block")
            has_text = is_text(member(block, "text"))
            return Reply(has_text=has_text, has_tool_call=_is_tool_use(block), is_chunk=True)
        case "content_block_delta":
            return Reply(has_text=is_text(member(given, "delta.text")), is_chunk=True)
        case "message_delta":
            reason = reason_in(member(given, "delta.stop_reason"))
            return _counted(given)._replace(reason=reason, is_chunk=True)
    return None


def _is_tool_use(block: object) -> bool:
    return str(member(block, "type")).endswith("tool_use")


def gemini(given: object) -> Reply | None:
    feedback = member(given, "promptFeedback", "prompt_feedback")
    model = member(given, "modelVersion", "model_version")
    if member(given, "candidates", "usageMetadata") is None and feedback is None and model is None:
        return None
    usage = usage_in(member(given, "usageMetadata", "usage_metadata"))
    candidate = next((one for one in listed(given, "candidates") if not member(one, "index")), None)
    parts = [part for part in listed(candidate, "content.parts") if not member(part, "thought")]
    is_blocked = bool(member(feedback, "blockReason", "block_reason"))
    reason = reason_in(member(candidate, "finishReason", "finish_reason"))
    grounding = member(candidate, "groundingMetadata", "grounding_metadata")
    searches = len(listed(grounding, "webSearchQueries", "web_search_queries"))
    # A last chunk has the shape of a whole reply. Only it has blank parts beside counted output.
    has_written = bool(member(usage, "candidatesTokenCount", "candidates_token_count"))
    return Reply(
        model=model,
        id=member(given, "responseId", "response_id"),
        usage=usage,
        fees={"web_searches": searches} if searches else {},
        hides_calls=bool(member(given, "automatic_function_calling_history")),
        reason="blocklist" if is_blocked else reason,
        has_text=_has_text(parts) or any(member(part, *_GEMINI_MEDIA) for part in parts),
        has_tool_call=any(member(part, *_GEMINI_CALLS) for part in parts),
        is_chunk=has_written and any(member(part, "text") == "" for part in parts),
    )


def converse(given: object) -> Reply | None:
    if not isinstance(given, Mapping):
        return None
    if member(given, "metadata.usage") is not None:
        return _converse_counted(given["metadata"])._replace(is_chunk=True)
    if given.keys() & _CONVERSE_EVENTS:
        block = member(given, "contentBlockDelta.delta", "contentBlockStart.start")
        return _converse_blocks([block])._replace(
            reason=reason_in(member(given, "messageStop.stopReason")),
            is_chunk=True,
            is_first="messageStart" in given,
        )
    if member(given, "stopReason", "output.message") is None:
        return None
    said = _converse_blocks(listed(given, "output.message.content"))
    return _converse_counted(given)._replace(
        reason=reason_in(given.get("stopReason")),
        has_text=said.has_text if "output" in given else None,
        has_tool_call=said.has_tool_call,
        retries=member(given, "ResponseMetadata.RetryAttempts"),
    )


def _converse_counted(holder: object) -> Reply:
    tiers = member(holder, "serviceTier.type"), member(holder, "performanceConfig.latency")
    return Reply(usage=usage_in(member(holder, "usage")), tiers=tiers)


def _converse_blocks(blocks: Sequence[Any]) -> Reply:
    has_media = any(member(one, "citationsContent", "image", "audio", "video") for one in blocks)
    has_tool_call = any(member(one, "toolUse") for one in blocks)
    return Reply(has_text=_has_text(blocks) or has_media, has_tool_call=has_tool_call)


def usage_alone(given: object) -> Reply | None:
    """Reads anything else that names a model or has a usage. How it ended is then unknown."""
    has_place_for_usage = isinstance(given, Mapping) and "usage" in given
    if member(given, "model", "usage", "usage_metadata") is None and not has_place_for_usage:
        return None
    return _counted(given)


def _counted(given: object) -> Reply:
    return Reply(
        model=member(given, "model") or None,  # Azure's first chunk has an empty one.
        id=member(given, "id"),
        usage=usage_in(member(given, "usage", "usage_metadata")),
        tiers=(member(given, "service_tier"),),
    )


def _has_text(content: object) -> bool:
    if isinstance(content, list | tuple):
        return any(is_text(member(part, "text")) for part in content)
    return is_text(content)
