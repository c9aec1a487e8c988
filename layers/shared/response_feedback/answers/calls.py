"""One model call, as its cost row describes it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from types import MappingProxyType
from typing import Any, NamedTuple

from response_feedback.answers.facts import amount, flag, label, whole
from response_feedback.answers.marks import labels_of_row
from response_feedback.answers.own_dimensions import code
from response_feedback.answers.turn_facts import FACTS, RECORDED, TurnClass
from response_feedback.thumbs.thumb import LARGEST_MESSAGE_ID, MessageId, message_id_in

CostRow = Mapping[str, Any]  # In plain Python values.

# All that `read_call` looks at.
COST_ROW_PATHS = (
    *("messageId", "callKind", "compactionEvents", "toolCalls", "wholeTurn", RECORDED),
    *(path for fact in FACTS for path in fact.paths),
)


class Recorded(NamedTuple):
    """Of a row from the recorder, which sums up all the calls of one `answer` block."""

    is_attempt: bool  # A block that gives the answer. `record_answer`'s rows are not.
    part: str | None  # A helper's block, which adds to an attempt.
    wrote: int | None  # The tokens that its model wrote in one call.
    known_cost_usd: float | None  # Of those calls that have a price.
    labels: dict[str, str] | None = None  # Each of its marks' labels is under the rollout's name.


class Call(NamedTuple):
    """None always means unknown."""

    user_id: str
    message_id: MessageId | None  # None: a side call, which belongs to no turn.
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
    recorded: Recorded | None = None

    @property
    def known_cost_usd(self) -> float | None:
        if self.cost_usd is None and self.recorded:
            return self.recorded.known_cost_usd
        return self.cost_usd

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
    recorded, whole_turn = _recorded(flat[RECORDED]), bool(flag(row.get("wholeTurn")))
    return Call(
        user_id,
        _message_id(row, is_exact=recorded is not None, may_be_text=whole_turn),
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
        whole_turn,
        recorded,
    )


def _recorded(about: object) -> Recorded | None:
    if not isinstance(about, dict):
        return None
    return Recorded(
        bool(flag(about.get("attempt"))),
        label(about.get("part")),
        whole(about.get("wrote")),
        amount(about.get("knownCost")),
        labels_of_row(about.get("labels")),
    )


def _message_id(row: CostRow, *, is_exact: bool, may_be_text: bool) -> MessageId | None:
    """None for a side call: one with a `callKind`, or with a host's id such as "voice:3"."""
    if row.get("callKind"):
        return None
    given = row.get("messageId")
    if not isinstance(given, str):
        return _index(given)
    # Other writers also spell a number as "3.0" or " 3".
    index = None if is_exact else _index(amount(given))
    if may_be_text and (index is None or index > LARGEST_MESSAGE_ID):
        return message_id_in(given)
    return index


def _index(number: Any) -> int | None:
    return int(number) if type(number) in (int, float) and number == int(number) else None


def _was_compacted(events: object) -> bool:
    if not isinstance(events, list):
        return False
    return any(isinstance(event, dict) and event.get("kind") == "applied" for event in events)


def _at(value: Any, path: Sequence[str]) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
