"""Record an answer, rate it, and find it in the report. AUTHORIZATION holds an admin's header."""

import os
import uuid
from argparse import ArgumentParser
from typing import Any

import urllib3

from response_feedback.recorder import Recorder

MODEL = "us.amazon.nova-lite-v1:0"
# Synthetic, in the shape that Converse returns: a call that asked for a tool, then the answer.
RESPONSES = [
    {"usage": {"inputTokens": 12_000, "outputTokens": 100, "totalTokens": 12_100}},
    {"usage": {"inputTokens": 18_000, "outputTokens": 900, "totalTokens": 18_900}},
]


def call(method: str, url: str, body: object = None) -> Any:
    headers = {"Authorization": os.environ["AUTHORIZATION"]}
    reply = urllib3.request(method, url, json=body, headers=headers, timeout=60)
    if reply.status != 200:
        raise SystemExit(f"{method} {url} answered {reply.status}: {reply.data.decode()}")
    return reply.json()


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    for flag in ("--api", "--table", "--user"):
        parser.add_argument(flag, required=True)
    given, chat, reply = parser.parse_args(), uuid.uuid4(), 1

    # Your server does this once for each answer.
    recorder = Recorder(given.table, strict=True)
    with recorder.answer(user_id=given.user, session_id=chat, message_id=reply) as answer:
        for response in RESPONSES:
            answer.add(response, model_id=MODEL)
    # <message-feedback> does this in the browser.
    thumb = {"value": -1, "reason": "wrong"}
    call("PUT", f"{given.api}/sessions/{chat}/messages/{reply}/feedback", thumb)

    # On AWS the index can lag, so the newest thumb may show only in the next run.
    for arm in call("GET", f"{given.api}/admin/feedback/fleet?model={MODEL}")["arms"]["model"]:
        print(f"{arm['key']}: {arm['down']} down of {arm['n']}, ${arm['meanCostUsd']} an answer")


if __name__ == "__main__":
    main()
