"""A faster version means nothing unless it gives the same figures."""

from collections.abc import Iterator
from math import isclose
from typing import Any

Place = tuple[str, ...]

_TEXTS_THAT_COUNT = ("decision", "verdict", "status")  # Other text is wording.
# Rates are rounded to four places, and a sum taken in another order can round the other way.
_LAST_PLACE = 0.00011
_NAMING_FIELDS = ("dimension", "arm", "key", "date")
_CORRECTED = (
    *("difference", "ofArm", "ofReference", "ofCandidate", "ofControl", "reversed", "reversedBy"),
    *("saving", "short", "thumbsNeeded", "daysNeeded", "sentence"),
)


def less_corrected(reply: dict[str, Any]) -> dict[str, Any]:
    """Without the figures that 0.2.0 did not take within the same days or weekdays."""
    if "findings" in reply:
        return reply | {"findings": [_without_corrected(one) for one in reply["findings"]]}
    if "history" in reply:
        days = [{"date": look["date"]} for look in reply["history"]]
        return _without_corrected(reply) | {"history": days}
    if "drops" in reply:  # It set them against three weeks of any weekday.
        kept = {name: reply[name] for name in ("checkedAt", "dropped", "recentThumbs", "truncated")}
        named = ("dimension", "arm", "isNew", "since", "leadingReason")
        return kept | {"drops": [{name: one[name] for name in named} for one in reply["drops"][:1]]}
    return reply


def _without_corrected(verdict: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in verdict.items() if name not in _CORRECTED}


def differences(released: Any, todays: Any) -> Iterator[str]:
    """Each of the release's figures that today's result changes or lacks. It may add others."""
    ours = dict(_figures(todays))
    for place, theirs in _figures(less_corrected(released)):
        if not _same(theirs, ours.get(place)):
            yield f"{'.'.join(place)} is {ours.get(place)}, and was {theirs}"


def _figures(node: Any, place: Place = ()) -> Iterator[tuple[Place, object]]:
    if isinstance(node, dict):
        for name, child in node.items():
            yield from _figures(child, (*place, name))
    elif isinstance(node, list):
        for position, child in enumerate(node):
            # By name where there is one: the release skips days, and orders findings otherwise.
            fields = child if isinstance(child, dict) else {}
            name = ":".join(fields.get(field) or "" for field in _NAMING_FIELDS).strip(":")
            yield from _figures(child, (*place, name or str(position)))
    elif not isinstance(node, str) or place[-1] in _TEXTS_THAT_COUNT:
        yield place, node


def _same(theirs: object, ours: object) -> bool:
    if isinstance(theirs, float) and isinstance(ours, float):
        return isclose(theirs, ours, rel_tol=1e-6, abs_tol=_LAST_PLACE)
    return theirs == ours
