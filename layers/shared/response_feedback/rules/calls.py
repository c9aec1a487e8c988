"""One model call, as its cost row describes it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from types import MappingProxyType
from typing import Any, NamedTuple

from response_feedback.rules.turn_facts import FACTS, TurnClass

CostRow = Mapping[str, Any]  # In plain Python values.

# All that `read_call` looks at.
COST_ROW_PATHS = (
    *("messageId", "callKind", "compactionEvents", "toolCalls"),
    *(path for fact in FACTS for path in fact.paths),
)


class Call(NamedTuple):
    """None always means unknown."""

    user_id: str
    message_id: int | None  # None: a side call, which belongs to no turn.
    at: datetime
    cost_usd: float | None
    turn_class: TurnClass | None
    model: str | None
    agent: str | None
    app_version: str | None
    agent_switched: bool
    compacted: bool
    asked_for_tools: bool = False
    calls_since_compaction: int | None = None
    other_facts: Mapping[str, Any] = MappingProxyType({})

    def fact(self, name: str) -> Any:
        """What this call adds to the turn fact of that name."""
        if name == "answered_at":
            return self.at
        return getattr(self, name) if name in self._fields else self.other_facts.get(name)


class SessionCalls(NamedTuple):
    calls: Sequence[Call]
    undated: Sequence[Call] = ()  # Rows whose time cannot be read. Their `at` means nothing.


_READERS = [
    (fact.name, fact.read, [path.split(".") for path in fact.paths]) for fact in FACTS if fact.read
]
_FACTS_WITH_A_FIELD = [name for name, _, _ in _READERS if name in Call._fields]


def read_call(user_id: str, at: datetime, row: CostRow) -> Call:
    facts = {name: read(*[_at(row, path) for path in paths]) for name, read, paths in _READERS}
    facts["agent_switched"] = bool(facts["agent_switched"])
    fields = {name: facts.pop(name) for name in _FACTS_WITH_A_FIELD}
    tools = row.get("toolCalls")
    return Call(
        user_id=user_id,
        message_id=_message_index(row),
        at=at,
        compacted=_was_compacted(row.get("compactionEvents")),
        asked_for_tools=isinstance(tools, dict) and bool(tools),
        other_facts=facts,
        **fields,
    )


def _message_index(row: CostRow) -> int | None:
    """None for a side call: one with a `callKind`, or with an id such as "voice:3"."""
    index = row.get("messageId")
    if row.get("callKind") or isinstance(index, bool) or not isinstance(index, int | float):
        return None
    return int(index) if index == int(index) else None


def _was_compacted(events: object) -> bool:
    if not isinstance(events, list):
        return False
    return any(isinstance(event, dict) and event.get("kind") == "applied" for event in events)


def _at(value: Any, path: Sequence[str]) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
