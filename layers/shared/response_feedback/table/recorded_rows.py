"""Tell the recorder's cost rows from the host's, and from those that an app wrote itself."""

import re

from response_feedback.table import keys, values
from response_feedback.table.values import Item
from response_feedback.thumbs.thumb import RETENTION

_MESSAGE_AND_CALL = re.compile(r"[0-9]+#[0-9]+")


def is_recorded(item: Item) -> bool:
    """Whether it has the map that the recorder has written since release 0.3.0."""
    return "M" in values.nested(item, "modelInfo").get("recorded", {})


def is_the_recorders(item: Item) -> bool:
    """Of any release. A copy that an app keeps under a key of its own is the app's."""
    row, prefix = item["SK"]["S"], keys.recorded_prefix(keys.session_id_of(item))
    if not row.startswith(prefix):
        return False
    is_of_one_call = _MESSAGE_AND_CALL.fullmatch(row.removeprefix(prefix))
    return is_recorded(item) or bool(is_of_one_call and _is_as_0_2_wrote(item))


def _is_as_0_2_wrote(item: Item) -> bool:
    """That release left no sign of its own, so all that it always did must hold."""
    at, ttl = keys.called_at(item), values.number(item, "ttl")
    if not (at and ttl and values.boolean(item, "wholeTurn")):
        return False
    is_spelt_so = values.text(item, keys.BY_SESSION.sort) == keys.COST_PREFIX + values.spelt(at)
    # Its ttl is in whole seconds from the answer's first call, and each later call is 1 µs on.
    return is_spelt_so and 0 <= (at + RETENTION).timestamp() - ttl < 1.001
