"""One model call, as its cost row describes it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from types import MappingProxyType
from typing import Any, NamedTuple

from response_feedback.answers.facts import amount, flag
from response_feedback.answers.own_dimensions import code
from response_feedback.answers.turn_facts import FACTS, TurnClass

CostRow = Mapping[str, Any]  # In plain Python values.

# All that `read_call` looks at.
COST_ROW_PATHS = (
    *("messageId", "callKind", "compactionEvents", "toolCalls", "wholeTurn"),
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
    whole_turn: bool = False  # Every call of its turn has this same index.

    def fact(self, name: str) -> Any:
        """What this call adds to the turn fact of that name."""
        return self[_FIELDS[name]] if name in _FIELDS else self.other_facts.get(name)

    def facts(self) -> list[Any]:
        """The same for every fact, in the order of `Turn`."""
        others = self.other_facts
        return [others.get(name) if place is None else self[place] for name, place in _PLACES]


class SessionCalls(NamedTuple):
    calls: Sequence[Call]
    undated: Sequence[Call] = ()  # Rows whose time cannot be read. Their `at` means nothing.


_FIELDS = {"answered_at" if name == "at" else name: at for at, name in enumerate(Call._fields)}
_PLACES = [(fact.name, _FIELDS.get(fact.name)) for fact in FACTS]
_NESTED = [(path, path.split(".")) for path in COST_ROW_PATHS if "." in path]
_READERS = [(fact.name, fact.read, fact.paths) for fact in FACTS if fact.read]
# Most facts have one attribute, and most rows lack several. So an absent one is read only once.
_IF_ABSENT = {name: read(*[None] * len(paths)) for name, read, paths in _READERS}
_FROM_ONE = [(name, read, paths[0]) for name, read, paths in _READERS if len(paths) == 1]
_FROM_SEVERAL = [(name, read, paths) for name, read, paths in _READERS if len(paths) > 1]


def read_call(user_id: str, at: datetime, row: CostRow, own_paths: Collection[str] = ()) -> Call:
    flat, facts = dict(row), _IF_ABSENT.copy()
    for path, steps in _NESTED:
        flat[path] = _at(flat, steps)
    for name, read, path in _FROM_ONE:
        if path in flat:
            facts[name] = read(flat[path])
    for name, read, paths in _FROM_SEVERAL:
        facts[name] = read(*map(flat.get, paths))
    if own_paths:
        facts["own_values"] = {path: code(_at(flat, path.split("."))) for path in own_paths}
    tools, take = row.get("toolCalls"), facts.pop
    return Call(
        user_id,
        _message_index(row),
        at,
        take("cost_usd"),
        take("turn_class"),
        take("model"),
        take("agent"),
        take("app_version"),
        bool(take("agent_switched")),
        _was_compacted(row.get("compactionEvents")),
        isinstance(tools, dict) and bool(tools),
        None,
        facts,
        bool(flag(row.get("wholeTurn"))),
    )


def _message_index(row: CostRow) -> int | None:
    """None for a side call: one with a `callKind`, or with an id such as "voice:3"."""
    index: Any = row.get("messageId")
    if isinstance(index, str):
        index = amount(index)
    if row.get("callKind") or type(index) not in (int, float):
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
