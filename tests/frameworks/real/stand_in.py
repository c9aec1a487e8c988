"""Five providers' APIs on loopback. Each request gets the next reply of a script."""

import json
import struct
import threading
import time
import uuid
import zlib

import flask

from tests.frameworks.cases import CACHE_READ, CACHE_WRITE, FRESH, OUTPUT
from tests.support.responses import WORDS

DATED = {"gpt-4.1": "gpt-4.1-2025-04-14", "claude-sonnet-4-5": "claude-sonnet-4-5-20250929"}


class StandIn:
    def __init__(self):
        self.script, self.is_hanging, self._goes_on = [], threading.Event(), threading.Event()
        self.app = flask.Flask(__name__)
        for path, speak in {
            "/v1/chat/completions": _chat,
            "/v1/responses": _responses,
            "/v1/messages": _anthropic,
            "/model/<path:model>/<action>": _bedrock,
            "/<version>/models/<model>:<action>": _gemini,
        }.items():
            self.app.add_url_rule(path, path, self._view(speak), methods=["POST"])

    def says(self, *script, hangs=False):
        """If it hangs, a stream stops short of its last event until the next script comes."""
        self._goes_on.set()
        self.script, self._hangs, self._goes_on = list(script), hangs, threading.Event()
        self.is_hanging.clear()

    def _hanging(self, lines, goes_on):
        yield from lines[:-1]
        self.is_hanging.set()
        goes_on.wait(20)

    def _view(self, speak):
        def view(model=None, action="", version=None):
            says, asked = self.script.pop(0), flask.request.get_json(force=True)
            time.sleep(says.seconds)
            if says.status != 200:
                error = {"message": WORDS, "type": "api_error", "code": says.status}
                return {"error": error, "message": WORDS}, says.status, {"retry-after-ms": "1"}
            model = model or asked["model"]
            is_stream = asked.get("stream") or "stream" in action.lower()
            response = speak(says, DATED.get(model, model), is_stream)
            if self._hangs:
                response.response = self._hanging(response.response, self._goes_on)
            return response

        return view


def _id(prefix):
    return f"{prefix}{uuid.uuid4().hex[:8]}"


def _text(says):
    return "" if says.is_empty or says.city else WORDS


def _reason(says, tool, complete, truncated, refused):
    known = {"complete": complete, "truncated": truncated, "refused": refused}
    return tool if says.city else known.get(says.ending, says.ending)


def _events(events, *, named=False):
    lines = (
        (f"event: {event['type']}\n" if named else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    )
    return flask.Response(list(lines), mimetype="text/event-stream")


def _chat(says, model, is_stream):
    head = {"id": _id("chatcmpl-"), "created": 1, "model": model}
    message = {"role": "assistant", "content": _text(says)}
    if says.city or says.result:
        name = "final_result" if says.result else "weather"
        function = {"name": name, "arguments": json.dumps(says.result or {"city": says.city})}
        message["tool_calls"] = [
            {"index": 0, "id": _id("call_"), "type": "function", "function": function}
        ]
    usage = {
        **{"prompt_tokens": FRESH + CACHE_READ, "completion_tokens": OUTPUT},
        "total_tokens": FRESH + CACHE_READ + OUTPUT,
        "prompt_tokens_details": {"cached_tokens": CACHE_READ},
    }
    counts = {"usage": usage} if says.has_usage else {}
    reason = _reason(says, "tool_calls", "stop", "length", "content_filter")
    if not is_stream:
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return head | {"object": "chat.completion", "choices": [choice]} | counts
    head["object"] = "chat.completion.chunk"
    return _events(
        [
            head | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
            head | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
            *([head | {"choices": []} | counts] if counts else []),
        ]
    )


def _responses(says, model, is_stream):
    part = {"type": "output_text", "text": _text(says), "annotations": []}
    item = {"id": _id("msg_"), "type": "message", "role": "assistant", "content": [part]}
    if says.city:
        item = {"id": _id("fc_"), "type": "function_call", "call_id": _id("call_")}
        item |= {"name": "weather", "arguments": json.dumps({"city": says.city})}
    item["status"] = "completed"
    started = {
        **{"id": _id("resp_"), "object": "response", "created_at": 1, "model": model},
        **{"parallel_tool_calls": True, "tool_choice": "auto", "tools": []},
        **{"status": "in_progress", "output": []},
        "service_tier": says.tier,
    }
    whole = started | {"status": "completed", "output": [item]}
    if says.ending == "failed":
        whole |= {"status": "failed", "error": {"code": "server_error", "message": WORDS}}
    elif reason := _reason(says, None, None, "max_output_tokens", "content_filter"):
        whole |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    if says.has_usage:
        whole["usage"] = {
            **{"input_tokens": FRESH + CACHE_READ, "output_tokens": OUTPUT},
            "total_tokens": FRESH + CACHE_READ + OUTPUT,
            "input_tokens_details": {"cached_tokens": CACHE_READ, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
    if not is_stream:
        return whole
    at = {"output_index": 0, "item_id": item["id"], "content_index": 0}
    if says.city:
        bare, delta = item | {"arguments": ""}, ("function_call_arguments", item["arguments"])
    else:
        bare, delta = item | {"content": []}, ("output_text", part["text"])
    events = [
        {"type": "response.created", "response": started},
        {"type": "response.output_item.added", "output_index": 0, "item": bare},
        {"type": f"response.{delta[0]}.delta", "delta": delta[1], "logprobs": [], **at},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": f"response.{whole['status']}", "response": whole},
    ]
    return _events((one | {"sequence_number": n} for n, one in enumerate(events)), named=True)


def _anthropic(says, model, is_stream):
    block = {"type": "text", "text": _text(says)}
    bare, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
    if says.city:
        bare = {"type": "tool_use", "id": _id("toolu_"), "name": "weather", "input": {}}
        block = bare | {"input": {"city": says.city}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    usage = {
        **{"input_tokens": FRESH, "output_tokens": OUTPUT},
        **{"cache_read_input_tokens": CACHE_READ, "cache_creation_input_tokens": CACHE_WRITE},
    }
    head = {"id": _id("msg_"), "type": "message", "role": "assistant", "model": model}
    stop = {"stop_reason": _reason(says, "tool_use", "end_turn", "max_tokens", "refusal")}
    if not is_stream:
        return head | stop | {"content": [block], "usage": usage}
    started = head | {"content": [], "usage": usage | {"output_tokens": 1}}
    events = [
        {"type": "message_start", "message": started},
        {"type": "content_block_start", "index": 0, "content_block": bare},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]
    return _events(events, named=True)


def _bedrock(says, _model, is_stream):
    block = delta = {"text": _text(says)}
    start = []
    if says.city:
        tool = {"toolUseId": _id("tooluse_"), "name": "weather"}
        block = {"toolUse": tool | {"input": {"city": says.city}}}
        delta = {"toolUse": {"input": json.dumps({"city": says.city})}}
        start = [("contentBlockStart", {"contentBlockIndex": 0, "start": {"toolUse": tool}})]
    usage = {
        **{"inputTokens": FRESH, "outputTokens": OUTPUT},
        **{"cacheReadInputTokens": CACHE_READ, "cacheWriteInputTokens": CACHE_WRITE},
    }
    counts = {"usage": usage | {"totalTokens": sum(usage.values())}, "metrics": {"latencyMs": 1}}
    reason = _reason(says, "tool_use", "end_turn", "max_tokens", "guardrail_intervened")
    stop = {"stopReason": reason}
    headers = {"x-amzn-RequestId": _id("request-")}
    if not is_stream:
        message = {"role": "assistant", "content": [block]}
        return {"output": {"message": message}} | stop | counts, headers
    events = [
        ("messageStart", {"role": "assistant"}),
        *start,
        ("contentBlockDelta", {"contentBlockIndex": 0, "delta": delta}),
        ("contentBlockStop", {"contentBlockIndex": 0}),
        ("messageStop", stop),
        ("metadata", counts),
    ]
    return b"".join(_aws_frame(*event) for event in events), headers


def _aws_frame(kind, event):
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH{len(value)}s", len(name), name, 7, len(value), value)
        for name, value in ((b":event-type", kind.encode()), (b":message-type", b"event"))
    )
    body = json.dumps(event).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def _gemini(says, model, is_stream):
    part = {"text": _text(says)}
    if says.city:
        part = {"functionCall": {"name": "weather", "args": {"city": says.city}}}
    reason = _reason(says, "STOP", "STOP", "MAX_TOKENS", "SAFETY")
    whole = {
        **{"modelVersion": model, "responseId": _id("")},
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": reason}],
        "usageMetadata": {
            **{"promptTokenCount": FRESH + CACHE_READ, "cachedContentTokenCount": CACHE_READ},
            **{"candidatesTokenCount": OUTPUT - 50, "thoughtsTokenCount": 50},
            "totalTokenCount": FRESH + CACHE_READ + OUTPUT,
        },
    }
    return _events([whole]) if is_stream else whole
