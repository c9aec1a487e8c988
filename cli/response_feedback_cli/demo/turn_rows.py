"""The cost rows of one turn, as the host writes them when the turn ends."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from response_feedback.answers.turn_facts import TurnClass
from response_feedback_cli.demo.host_rows import (
    Row,
    cost_row,
    document_fields,
    document_reads,
    dollars,
)

MILLISECONDS_PER_CALL = 4000
BETWEEN_ROWS = timedelta(milliseconds=20)


class ToolUse(NamedTuple):
    name: str
    failed: bool = False
    pages: int = 0


READ_PAGES = ToolUse("read_document", pages=4)


def turn_rows(
    user_id: str,
    session_id: str,
    ended_at: datetime,
    *,
    first_index: int,
    cost_usd: float,
    turn_class: TurnClass | None,
    tools: Sequence[ToolUse] = (),
    **on_every_row: Any,
) -> list[Row]:
    """A row for each call that asks for a tool, then one for the answer. They share the cost."""
    calls = len(tools) + 1
    rows = []
    for number in range(calls):
        attributes = {
            "messageId": first_index + 2 * number,
            "cost": dollars(cost_usd / calls),
            "tokenUsage": {"inputTokens": 3000 + 800 * number, "outputTokens": 150},
            "outcome": "completed",
            **document_fields(turn_class),
            **on_every_row,
        }
        if tools and turn_class:
            attributes["documentReads"] = document_reads(pages=0)
        if number < len(tools):
            attributes |= _asking_for(tools[number])
        else:
            attributes["turnDurationMs"] = calls * MILLISECONDS_PER_CALL
            attributes["emptyAnswer"] = False
        written_at = ended_at - (calls - 1 - number) * BETWEEN_ROWS
        rows.append(cost_row(user_id, session_id, written_at, **attributes))
    return rows


def _asking_for(tool: ToolUse) -> Row:
    census = {"toolCalls": {tool.name: {"calls": 1, "errors": int(tool.failed)}}}
    return census | ({"documentReads": document_reads(tool.pages)} if tool.pages else {})
