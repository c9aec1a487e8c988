"""The host's cost rows, which we only read."""

from collections.abc import Collection, Iterable
from datetime import datetime

from response_feedback.answers.attempts import as_of
from response_feedback.answers.calls import Call, SessionCalls, read_call
from response_feedback.answers.turns import SessionTurns
from response_feedback.table import keys, values
from response_feedback.table.projections import Projection
from response_feedback.table.reading import decode_live
from response_feedback.table.table import Table
from response_feedback.table.values import Item


class Costs:
    def __init__(self, table: Table) -> None:
        self._table = table

    def in_session(self, session_id: str) -> SessionCalls:
        """Every user's calls under this session id."""
        partition = keys.session_partition(session_id)
        items = self._table.query(keys.BY_SESSION, partition, keys.COST_PREFIX, Projection.COST)
        return decode_calls(items, self._table.now(), self._table.own_paths)

    def session_turns(self, session_id: str) -> SessionTurns:
        return SessionTurns(session_id, self.in_session(session_id))


def decode_calls(
    items: Iterable[Item], now: datetime, own_paths: Collection[str] = ()
) -> SessionCalls:
    undated: list[Call] = []

    def decode(item: Item) -> Call | None:
        at = keys.called_at(item)
        call = read_call(keys.owner(item), at or now, values.plain(item), own_paths)
        if at is None:
            undated.append(call)
            return None
        return as_of(now, call)

    return SessionCalls(list(decode_live(items, decode, now)), undated)
