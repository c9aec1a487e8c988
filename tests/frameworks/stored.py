"""What the table holds of each answer."""

import pytest

from response_feedback.recording.reading.members import member
from response_feedback.recording.writing import shutdown

_PATHS = {
    "usd": "cost",
    "outcome": "outcome",
    "duration_ms": "turnDurationMs",
    "fresh": "tokenUsage.inputTokens",
    "tool_calls": "toolCalls.all.calls",
    "tool_errors": "toolCalls.all.errors",
    "model": "modelInfo.modelId",
    "calls": "modelInfo.recorded.calls",
    "ending": "modelInfo.recorded.ending",
    "failed_calls": "modelInfo.recorded.failedCalls",
    "first_token_ms": "modelInfo.recorded.firstTokenMs",
}


def ids(message_id=1):
    return {"user_id": "user-1", "session_id": "s1", "message_id": message_id}


def stored(table, message_id=1, part=None):
    shutdown.drain()
    rows = table.resource.scan()["Items"]
    assert "PRIVATE" not in str(rows)
    (row,) = [
        row
        for row in rows
        if str(row.get("messageId")) == str(message_id)
        and member(row, "modelInfo.recorded.part") == part
    ]
    facts = {name: member(row, path) for name, path in _PATHS.items()}
    return facts | {"usd": None if facts["usd"] is None else float(facts["usd"])}


def assert_stored(table, message_id=1, part=None, **expected):
    facts = stored(table, message_id, part)
    if expected.get("usd"):
        expected["usd"] = pytest.approx(expected["usd"])
    assert {name: facts[name] for name in expected} == expected, facts
