"""Synthetic rows and messages, about as large as the host's."""

import random
import string
from datetime import UTC, datetime, timedelta
from typing import Any

from benchmarks.rig.dependencies import Dependencies
from response_feedback.answers.turn_facts import TURN_CLASSES
from response_feedback_cli.demo import host_rows
from response_feedback_cli.demo.host_rows import Row, dollars

USER = "user-1"
MODEL = "us.example.synthetic-model-large-20260101-v1:0"

_rng = random.Random(0)
_WORDS = ["".join(_rng.choices(string.ascii_lowercase, k=_rng.randint(2, 9))) for _ in range(3000)]
_WORD_WEIGHTS = [1 / rank for rank in range(1, len(_WORDS) + 1)]  # Zipf, so it packs like prose.


def cost_row(user_id: str, session_id: str, index: int, at: datetime) -> Row:
    parts = ("total", "inputCost", "outputCost", "cacheReadCost", "cacheWriteCost")
    return host_rows.cost_row(
        user_id,
        session_id,
        at,
        messageId=index,
        cost={part: dollars(_rng.uniform(0.001, 0.05)) for part in parts},
        tokenUsage={"inputTokens": 9000, "outputTokens": 400, "totalTokens": 9400},
        latency={"timeToFirstToken": 600, "endToEndLatency": 7000},
        modelInfo={"modelId": MODEL, "modelName": "Synthetic large", "provider": "example"},
        attribution={"userId": user_id, "sessionId": session_id, "timestamp": at.isoformat()},
        turnAgentId="research",
        appVersion="2.4.0",
        **host_rows.document_fields(_rng.choice(TURN_CLASSES)),
    )


def add_session(world: Dependencies, session_id: str, *, cost_rows: int, messages: int) -> None:
    """One answer in ten of the first `messages` has a thumb, which the host has not merged."""
    began = datetime.now(UTC) - timedelta(days=2)
    rows = [host_rows.session_row(USER, session_id, began, title=_text(8), firstPrompt=_text(60))]
    rows += [cost_row(USER, session_id, n, began + timedelta(seconds=n)) for n in range(cost_rows)]
    rows += [
        host_rows.thumb_row(USER, session_id, n, _rng.choice([1, -1]), began)
        for n in range(1, messages, 20)
    ]
    host_rows.write_rows(world.table, rows)
    listed = [_message(session_id, index, began) for index in range(messages)]
    world.host_serves(f"/sessions/{session_id}/messages", {"messages": listed})


def _message(session_id: str, index: int, at: datetime) -> dict[str, Any]:
    is_answer = index % 2
    metadata = {"cost": _rng.random() / 20, "modelInfo": {"modelId": MODEL}}
    return {
        "id": f"msg-{session_id}-{index}",
        "role": "assistant" if is_answer else "user",
        "content": [{"type": "text", "text": _text(200 if is_answer else 25)}],
        "createdAt": at.isoformat(),
        **({"metadata": metadata} if is_answer else {}),
    }


def _text(words: int) -> str:
    return " ".join(_rng.choices(_WORDS, _WORD_WEIGHTS, k=words))
