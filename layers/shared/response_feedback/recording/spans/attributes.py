"""What we read of a span. Spans hold message text, so we read only the attributes named here.

A span's events and its status's description are never read.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.trace import StatusCode

from response_feedback.recording.entries import Cut
from response_feedback.recording.reading.endings import reason_in
from response_feedback.recording.reading.reply import Reply

# OpenTelemetry's GenAI conventions are still changing. Of several names, the first found counts.
ATTRIBUTES = {
    "operation": ("gen_ai.operation.name",),
    "attempt": ("pydantic_ai.model_request.attempt",),
    "provider": ("gen_ai.provider.name", "gen_ai.system"),
    "asked_model": ("gen_ai.request.model",),
    "model": ("gen_ai.response.model", "gen_ai.request.model"),
    "id": ("gen_ai.response.id",),
    "reasons": ("gen_ai.response.finish_reasons", "anthropic.message.stop_reason"),
    "output_limit": ("gen_ai.request.max_tokens",),
    "first_chunk": ("gen_ai.response.time_to_first_chunk",),
    "tier": ("openai.response.service_tier", "anthropic.response.service_tier"),
    "resends": ("http.request.resend_count",),
    "error": ("error.type",),
    "tool_status": ("gen_ai.tool.status",),
    "compaction": ("anthropic.usage.compaction.input_tokens",),
    # The input count includes cached tokens, for Anthropic and Bedrock too.
    "input_tokens": ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
    "output_tokens": ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
    "output_reasoning_tokens": ("gen_ai.usage.reasoning.output_tokens",),
    "cache_read_tokens": (
        "gen_ai.usage.cache_read.input_tokens",
        "gen_ai.usage.cache_read_input_tokens",
    ),
    "cache_write_tokens": (
        "gen_ai.usage.cache_write.input_tokens",
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_write_input_tokens",
        "gen_ai.usage.cache_creation_input_tokens",
    ),
    "cache_write_1h_tokens": ("anthropic.usage.cache_creation.ephemeral_1h_input_tokens",),
    "input_audio_tokens": (
        "gen_ai.usage.audio.input_tokens",
        "gen_ai.usage.details.input_audio_tokens",
    ),
    "output_audio_tokens": (
        "gen_ai.usage.audio.output_tokens",
        "gen_ai.usage.details.output_audio_tokens",
    ),
    "web_searches": ("gen_ai.usage.details.web_search_requests",),
}
_COUNTS = [name for name in ATTRIBUTES if name.endswith("_tokens")]

# An attempt is a request that Pydantic AI gave up on, inside the call that then went on.
Kind = Literal["call", "attempt", "tool", "agent"]
_KINDS: dict[object, Kind] = {
    **dict.fromkeys(("chat", "generate_content", "text_completion"), "call"),
    **dict.fromkeys(("invoke_agent", "execute_structured_output"), "agent"),
    "execute_tool": "tool",
}
_LANGCHAIN, _STRANDS = "opentelemetry.instrumentation.genai.langchain", "strands.telemetry.tracer"
_STOPS = ("CancelledError", "GeneratorExit", "KeyboardInterrupt")
# None leaves it to the model's name: these name a framework, or an API that many others serve.
_SELLERS = {
    **dict.fromkeys(("openai", "anthropic", "strands-agents", "unknown")),
    **{"azure.ai.openai": "azure", "azure.ai.inference": "azure"},
    **{"gcp.gen_ai": "google", "x_ai": "x-ai"},
}


class SpanCall(NamedTuple):
    reply: Reply
    cut: Cut | None
    asked_model: object = None


def kind_of(span: ReadableSpan) -> Kind | None:
    attributes = span.attributes or {}
    if (operation := _named(attributes, "operation")) is not None:
        return _KINDS.get(operation)
    if _named(attributes, "attempt") is not None:
        return "attempt"
    # Strands sets a span's attributes only after starting it.
    return "call" if _library(span) == _STRANDS and span.name == "chat" else None


def is_langchains(span: ReadableSpan) -> bool:
    return _library(span) == _LANGCHAIN


def asked_model(span: ReadableSpan) -> object:
    return _named(span.attributes or {}, "asked_model")


def call_in(span: ReadableSpan) -> SpanCall:
    attributes = span.attributes or {}
    found = {name: _named(attributes, name) for name in ATTRIBUTES}
    cut = _cut(span)
    # LangChain gives no type for the error with which a stream is closed early.
    if cut and is_langchains(span) and found["error"] == "_OTHER":
        cut = "stopped"
    reply = Reply(
        model=found["model"],
        provider=_SELLERS.get(found["provider"], found["provider"]),
        id=found["id"],
        usage={name: found[name] for name in _COUNTS if found[name] is not None},
        tiers=(found["tier"],) if found["tier"] else (),
        fees={"web_searches": found["web_searches"]} if found["web_searches"] else {},
        hides_calls=bool(found["compaction"]),
        reason=_reason(found),
        # A call that broke off after it had begun to answer may be billed.
        has_text=True if cut and found["first_chunk"] is not None else None,
        retries=found["resends"],
    )
    return SpanCall(reply, "error" if reply.has_failed else cut, found["asked_model"])


def has_tool_failed(span: ReadableSpan) -> bool | None:
    """Gives None if the span would look the same either way."""
    if cut := _cut(span):
        return cut == "error"
    if _named(span.attributes or {}, "tool_status") == "error":
        return True
    return None if is_langchains(span) else False


def _reason(found: Mapping[str, Any]) -> str | None:
    reasons, limit = found["reasons"], found["output_limit"]
    reason = reason_in(reasons[0] if reasons and isinstance(reasons, tuple | list) else reasons)
    # LangChain has this one word for a response of OpenAI's that was cut off or was filtered.
    if reason == "incomplete" and limit and (found["output_tokens"] or 0) >= limit:
        return "length"
    return reason


def _cut(span: ReadableSpan) -> Cut | None:
    error = _named(span.attributes or {}, "error")
    if error is None and span.status.status_code is not StatusCode.ERROR:
        return None
    return "stopped" if str(error).endswith(_STOPS) else "error"


def _named(attributes: Mapping[str, Any], name: str) -> Any:
    for key in ATTRIBUTES[name]:
        if key in attributes:
            return attributes[key]
    return None


def _library(span: ReadableSpan) -> str | None:
    return span.instrumentation_scope.name if span.instrumentation_scope else None
