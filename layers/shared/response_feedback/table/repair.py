"""Reads and writes that only the operator commands make."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress

from response_feedback.table import keys, values
from response_feedback.table.feedback_codec import decode_held, decode_key, decode_replaced
from response_feedback.table.projections import Projection
from response_feedback.table.sessions import Sessions, decode_session, is_session_row, one_per_owner
from response_feedback.table.table import ROW_EXISTS, ConditionFailed, OnLostReply, Table
from response_feedback.table.values import Item
from response_feedback.thumbs.counters import Counts, PreviousThumb
from response_feedback.thumbs.drift import Ledger, ThumbInTable
from response_feedback.thumbs.sessions import Session
from response_feedback.thumbs.thumb import MessageRef

# A counter that is absent, or is not a number, has taken no ADD.
_COUNTERS_AS_READ = (
    f"{ROW_EXISTS} AND (#thumbsUp = :wasUp OR NOT attribute_type(#thumbsUp, :number))"
    " AND (#thumbsDown = :wasDown OR NOT attribute_type(#thumbsDown, :number))"
)


class Repair:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._sessions = Sessions(table)

    def scan_ledgers(self, progress: Callable[[str], None]) -> list[Ledger]:
        """Every session's, from one pass over the table. Good for finding drift, not fixing it."""
        sessions: list[Session] = []
        held: dict[tuple[str, str], dict[MessageRef, ThumbInTable]] = defaultdict(dict)
        for item in self._table.scan(
            (keys.SESSION_PREFIX, keys.FEEDBACK_PREFIX), Projection.LEDGER
        ):
            progress("rows read")
            if is_session_row(item):
                sessions.append(decode_session(item))
            for message, thumb in _thumbs_among([item]).items():
                held[message.user_id, message.session_id][message] = thumb
        return [Ledger(one, held[one.user_id, one.session_id]) for one in one_per_owner(sessions)]

    def ledger_of(self, session: Session) -> Ledger | None:
        """Read consistently, with no search if the session's row has not moved."""
        return self._with_thumbs(self._sessions.read_again(session))

    def clear_mark(self, message: MessageRef) -> None:
        with suppress(ConditionFailed):
            self._table.update(
                keys.feedback_key(message),
                "REMOVE #countedAs",
                {},
                only_if=ROW_EXISTS,
                may_repeat=True,
            )

    def set_counters(self, session: Session, to: Counts) -> bool:
        """Write only if the counters are still as read, so that no click's ADD is overwritten."""
        was = session.counters or Counts()
        numbers = {":up": to.up, ":down": to.down, ":wasUp": was.up, ":wasDown": was.down}
        operands = {name: values.encode(number) for name, number in numbers.items()}
        try:
            self._table.update(
                keys.key(session.user_id, session.row),
                "SET #thumbsUp = :up, #thumbsDown = :down",
                operands | {":number": values.encode("N")},
                only_if=_COUNTERS_AS_READ,
                may_repeat=True,
            )
        except ConditionFailed:
            return False
        return True

    def rows_by_session(self, user_id: str, session_id: str | None) -> dict[str, list[str]]:
        """The sort keys of all a user's feedback rows, expired and undecodable ones too."""
        rows: dict[str, list[str]] = defaultdict(list)
        for item in self._feedback_items(user_id, session_id):
            rows[item["SK"]["S"].split("#")[1]].append(item["SK"]["S"])
        return rows

    def remove(self, user_id: str, row: str, on_lost_reply: OnLostReply = None) -> PreviousThumb:
        old = self._table.delete(keys.key(user_id, row), on_lost_reply=on_lost_reply)
        return decode_replaced(old)

    def discard(self, user_id: str, row: str) -> None:
        self._table.discard(keys.key(user_id, row))

    def _with_thumbs(self, session: Session | None) -> Ledger | None:
        if session is None:
            return None
        items = self._feedback_items(session.user_id, session.session_id)
        return Ledger(session, _thumbs_among(items))

    def _feedback_items(self, user_id: str, session_id: str | None) -> Iterable[Item]:
        partition, prefix = keys.user_partition(user_id), keys.feedback_prefix(session_id)
        return self._table.query(keys.BASE, partition, prefix, Projection.LEDGER)


def _thumbs_among(items: Iterable[Item]) -> dict[MessageRef, ThumbInTable]:
    thumbs = {}
    for item in items:
        key, thumb = decode_key(item), decode_held(item)
        if key and thumb:
            message, _ = key
            thumbs[message] = thumb
    return thumbs
