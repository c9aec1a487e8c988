"""The `turnFacts` attribute: a turn's facts as a map, or null for "no cost row".

If the row has earlier clicks, its key `earlier` has a stamp for each that rates an earlier attempt.
A new version may add keys but never changes one, so that an earlier release can read it.
"""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from typing import Any, NamedTuple, get_args

from pydantic.alias_generators import to_camel

from response_feedback.answers.own_dimensions import OwnValues
from response_feedback.answers.stored_maps import as_text, own_values_in
from response_feedback.answers.turn_facts import FACTS, Turn
from response_feedback.table import values
from response_feedback.table.values import Attribute, Item

# Version 1 has no `version` key, and holds only the last call of a turn.
VERSION = 2


class Stamp(NamedTuple):
    turn: Turn | None
    is_current: bool  # Otherwise it is only a fallback, for when the cost rows are gone.


def encode_turn(
    turn: Turn | None,
    rated_at: datetime | None = None,
    earlier: Mapping[datetime, Turn | None] | None = None,
) -> Attribute:
    """`earlier` has the time of each earlier click, with the attempt for which it counts."""
    if turn is None:
        return {"NULL": True}
    facts = _facts_of(turn, rated_at)
    if earlier:
        facts["earlier"] = {at.isoformat(): _facts_of(one) for at, one in earlier.items() if one}
    return values.encode(facts)


def decode_stamp(item: Item, rated_at: datetime, own_paths: Collection[str] = ()) -> Stamp:
    if "NULL" in item.get("turnFacts", {}):
        return Stamp(None, is_current=True)
    facts = values.nested(item, "turnFacts")
    found = [read(facts, key) if key in facts else None for key, read in _READERS]
    if found[_ANSWERED_AT] is None:
        return Stamp(None, is_current=False)
    turn = Turn._make(found)
    # A later click keeps the stamp, but may rate a new answer that has taken over the index.
    same_click = _moment(facts, "ratedAt") in (None, rated_at)
    is_current = same_click and (values.integer(facts, "version") or 1) >= VERSION
    if own_paths or turn.own_values:
        stamped = turn.own_values or {}
        turn = turn._replace(own_values={path: stamped.get(path) for path in own_paths} or None)
        is_current = is_current and all(path in stamped for path in own_paths)
    return Stamp(turn, is_current)


def decode_earlier_stamp(item: Item, rated_at: datetime, own_paths: Collection[str]) -> Stamp:
    """An earlier click that the stamp passes over counts for no attempt."""
    facts = values.nested(item, "turnFacts")
    if stamp := values.nested(facts, "earlier").get(rated_at.isoformat()):
        return decode_stamp({"turnFacts": stamp}, rated_at, own_paths)
    return Stamp(None, is_current="earlier" in facts or not facts)


def _facts_of(turn: Turn, rated_at: datetime | None = None) -> dict[str, Any]:
    facts = {key: fact for (key, _), fact in zip(_READERS, turn, strict=True)}
    facts |= {"ownValues": as_text(turn.own_values), "rollouts": as_text(turn.rollouts)}
    facts |= {"version": VERSION, "ratedAt": rated_at}
    return {key: fact for key, fact in facts.items() if fact is not None}


def _moment(facts: Item, key: str) -> datetime | None:
    return values.moment(values.text(facts, key))


def _reader(kind: Any) -> Callable[[Item, str], object]:
    if kind == OwnValues:
        return lambda facts, key: own_values_in(values.text(facts, key)) or None
    if codes := {code: code for code in get_args(kind)}:
        return lambda facts, key: codes.get(values.text(facts, key))
    readers: dict[object, Callable[[Item, str], object]] = {
        datetime: _moment,
        float: values.number,
        int: values.integer,
        str: values.label,
        bool: values.boolean,
    }
    return readers[kind]


_READERS = [(to_camel(fact.name), _reader(fact.type)) for fact in FACTS]
_ANSWERED_AT = Turn._fields.index("answered_at")
