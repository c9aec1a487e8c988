"""Synthetic streams as each API sends them, and a stand-in that serves them to the real SDKs."""

import json
import socket
import struct
import time
import zlib
from contextlib import contextmanager
from types import SimpleNamespace

import flask

from response_feedback_cli.local.server import serving
from tests.support.responses import SONNET, WORDS, anthropic, gemini, openai_chat, openai_response

BREAK = "The connection breaks."


def chat_chunks(reason="stop", text=WORDS, call_id="PRIVATE"):
    """$0.0035"""
    whole = openai_chat() | {"object": "chat.completion.chunk", "id": call_id}
    deltas = [({"role": "assistant", "content": ""}, None), ({"content": text}, None), ({}, reason)]
    return [
        *(
            whole | {"usage": None, "choices": [{"index": 0, "delta": one, "finish_reason": why}]}
            for one, why in deltas
        ),
        whole | {"choices": []},
    ]


def responses_events(end="completed", text=WORDS, **more):
    """$0.005575"""
    began = openai_response() | {"status": "in_progress", "usage": None}
    return [
        {"type": "response.created", "response": began},
        {"type": "response.output_text.delta", "delta": text},
        {"type": f"response.{end}", "response": openai_response() | {"status": end} | more},
    ]


def anthropic_events(reason="end_turn", text=WORDS):
    """$0.0045"""
    began = anthropic(SONNET, wrote=1) | {"content": [], "stop_reason": None}
    block = {"type": "text", "text": ""}
    return [
        {"type": "message_start", "message": began},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": reason},
            "usage": {"output_tokens": 100},
        },
        {"type": "message_stop"},
    ]


def gemini_chunks(reason="STOP", text=WORDS):
    """$0.001388"""
    so_far = {"promptTokenCount": 1000, "candidatesTokenCount": 5}
    last = {"content": {"parts": [{"text": ""}]}, "finishReason": reason}
    return [
        gemini()
        | {"usageMetadata": so_far, "candidates": [{"content": {"parts": [{"text": text}]}}]},
        gemini() | {"candidates": [last]},
    ]


def converse_events(reason="end_turn", text=WORDS):
    """$0.000084 on Nova Lite."""
    return [
        {"messageStart": {"role": "assistant"}},
        {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": text}}},
        {"messageStop": {"stopReason": reason}},
        {"metadata": {"usage": {"inputTokens": 1000, "outputTokens": 100, "totalTokens": 1100}}},
    ]


@contextmanager
def streaming_provider():
    """Every request gets `script`, in which a number is a pause in seconds."""
    provider, app = SimpleNamespace(script=[]), flask.Flask(__name__)

    @app.post("/<path:path>")
    def stream(path):
        encode = _as_aws_event if "converse" in path else _as_server_sent_event
        connection = flask.request.environ["werkzeug.socket"]
        flask.request.get_data()

        def send(script):
            for step in script:
                if step == BREAK:
                    connection.shutdown(socket.SHUT_RDWR)
                elif isinstance(step, dict):
                    yield encode(step)
                else:
                    time.sleep(step)

        return flask.Response(send(provider.script), mimetype="text/event-stream")

    with serving(app) as provider.url:
        yield provider


def _as_server_sent_event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _as_aws_event(event):
    ((name, body),) = event.items()
    headers = b"".join(
        bytes([len(key)]) + key.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for key, value in {":message-type": "event", ":event-type": name}.items()
    )
    payload = json.dumps(body).encode()
    message = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message += struct.pack(">I", zlib.crc32(message)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))
