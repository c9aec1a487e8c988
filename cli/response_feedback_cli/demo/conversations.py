"""The stand-in host's conversations: text in memory, cost rows in the table, as in the host."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from response_feedback.answers.turn_facts import TurnClass
from response_feedback_cli.demo.host_rows import session_row
from response_feedback_cli.demo.turn_rows import ToolUse, turn_rows

if TYPE_CHECKING:
    from mypy_boto3_dynamodb.service_resource import Table

COST_USD: dict[TurnClass | None, float] = {
    "full": 0.034,
    "retrieved": 0.019,
    "digestOnly": 0.013,
    "none": 0.006,
    None: 0.011,
}

Message = dict[str, Any]


@dataclass
class Conversation:
    user_id: str
    session_id: str
    title: str
    messages: list[Message] = field(default_factory=list)


class Conversations:
    def __init__(self, table: "Table") -> None:
        self._table = table
        self._all: dict[tuple[str, str], Conversation] = {}
        self._lock = threading.Lock()

    def of(self, user_id: str) -> list[Conversation]:
        return [found for found in list(self._all.values()) if found.user_id == user_id]

    def find(self, user_id: str, session_id: str) -> Conversation | None:
        return self._all.get((user_id, session_id))

    def start(self, user_id: str, session_id: str, title: str) -> Conversation:
        """Start the conversation, or return it if it has started."""
        with self._lock:
            if (user_id, session_id) not in self._all:
                row = session_row(user_id, session_id, datetime.now(UTC), title=title)
                self._table.put_item(Item=row)
                self._all[user_id, session_id] = Conversation(user_id, session_id, title)
            return self._all[user_id, session_id]

    def add_turn(
        self,
        conversation: Conversation,
        question: str,
        answer: str,
        turn_class: TurnClass | None,
        tools: Sequence[ToolUse] = (),
    ) -> list[Message]:
        user_id, session_id, now = conversation.user_id, conversation.session_id, datetime.now(UTC)
        with self._lock:
            start = len(conversation.messages)
            rows = turn_rows(
                user_id,
                session_id,
                now,
                first_index=start + 1,
                cost_usd=COST_USD[turn_class],
                turn_class=turn_class,
                tools=tools,
                modelInfo={"modelId": "synthetic-large"},
            )
            turn: list[Message] = [
                {
                    "id": f"msg-{session_id}-{index}",
                    "role": role,
                    "content": [block],
                    "createdAt": now.isoformat(),
                }
                for index, (role, block) in enumerate(_blocks(question, tools, answer), start)
            ]
            for message, row in zip(turn[1::2], rows, strict=True):
                message["metadata"] = {"cost": float(row["cost"]), "modelInfo": row["modelInfo"]}
                self._table.put_item(Item=row)
            conversation.messages += turn
            self._table.update_item(
                Key={"PK": f"USER#{user_id}", "SK": f"S#{session_id}"},
                UpdateExpression="ADD messageCount :one, totalCost :cost SET lastMessageAt = :now",
                ExpressionAttributeValues={
                    ":one": 1,
                    ":cost": sum(row["cost"] for row in rows),
                    ":now": now.isoformat(),
                },
            )
        return turn


def _blocks(
    question: str, tools: Sequence[ToolUse], answer: str
) -> Iterator[tuple[str, dict[str, Any]]]:
    """The role and content of each message. A tool's result comes back in the user's role."""
    yield "user", {"type": "text", "text": question}
    for tool in tools:
        status = "error" if tool.failed else "success"
        yield "assistant", {"type": "toolUse", "toolUse": {"name": tool.name}}
        yield "user", {"type": "toolResult", "toolResult": {"status": status}}
    yield "assistant", {"type": "text", "text": answer}
