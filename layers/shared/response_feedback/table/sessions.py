"""Session rows. We change only the two counters, and in a table that we made, the expiry."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import get_args

from response_feedback.errors import SessionNotFound
from response_feedback.table import keys, values
from response_feedback.table.projections import Projection
from response_feedback.table.table import ROW_EXISTS, ConditionFailed, Table
from response_feedback.table.values import Item
from response_feedback.thumbs.counters import Counts
from response_feedback.thumbs.sessions import Session, Status
from response_feedback.thumbs.thumb import expiry_of

MOVES_FOLLOWED = 3
_STATUSES: dict[str | None, Status] = {status: status for status in get_args(Status)}


class Sessions:
    def __init__(self, table: Table) -> None:
        self._table = table

    def owned(self, user_id: str, session_id: str) -> Session:
        """The caller's live session. Missing, deleted and someone else's all look alike."""
        session = self.find(user_id, session_id)
        if session is None or session.deleted:
            raise SessionNotFound
        return session

    def find(self, user_id: str, session_id: str) -> Session | None:
        """Deleted or not."""
        return self._current(user_id, session_id) or next(
            (found for found in self.all_with_id(session_id) if found.user_id == user_id), None
        )

    def all_with_id(self, session_id: str) -> list[Session]:
        """One per user who holds the id, from the index, in a fixed order."""
        partition = keys.session_partition(session_id)
        items = self._table.query(keys.BY_SESSION, partition, keys.SESSION_ROW, Projection.SESSION)
        return one_per_owner(map(decode_session, items))

    def of_user(self, user_id: str) -> dict[str, Session]:
        """By id. Not from the index, which could still show a row where it was."""
        partition = keys.user_partition(user_id)
        items = self._table.query(keys.BASE, partition, keys.SESSION_PREFIX, Projection.SESSION)
        rows = (decode_session(item) for item in items if is_session_row(item))
        return {session.session_id: session for session in one_per_owner(rows)}

    def locate(self, user_id: str, session_id: str) -> Session | None:
        """The row as it is this instant. Finding a legacy row reads all the user's sessions."""
        return (
            self._current(user_id, session_id)
            or self.of_user(user_id).get(session_id)
            # A row that moves during the query can land behind it, under the current key.
            or self._current(user_id, session_id)
        )

    def read_again(self, session: Session) -> Session | None:
        """As `locate`, but first tries where the row was."""
        user_id, session_id = session.user_id, session.session_id
        return (
            self._current(user_id, session_id)
            or self._at(user_id, session.row)
            or self.locate(user_id, session_id)
        )

    def confirmed(self, session: Session) -> Session:
        """What `owned` found, read again if it came from the index."""
        if session.row == keys.current_session_row(session.session_id):
            return session
        return self.read_again(session) or session

    def move_counters(self, session: Session, by: Counts) -> bool:
        """Add to the counters, following the row if it has moved. False if it is gone.

        No transaction, which would fail the host's own writes to the row, and no floor at
        zero, which would drop a withdrawal that overtakes its put.
        """
        for _ in range(1 + MOVES_FOLLOWED):
            try:
                self._table.update(
                    keys.key(session.user_id, session.row),
                    "ADD #thumbsUp :up, #thumbsDown :down",
                    {":up": values.encode(by.up), ":down": values.encode(by.down)},
                    only_if=ROW_EXISTS,
                )
            except ConditionFailed:
                if (moved := self.locate(session.user_id, session.session_id)) is None:
                    break
                session = moved
            else:
                return True
        return False

    def expire_with_a_row_of(self, session: Session, at: datetime) -> None:
        """The caller must know that we made the table. An expiry is never brought forward."""
        with suppress(ConditionFailed):
            self._table.update(
                keys.key(session.user_id, session.row),
                "SET #ttl = :ttl",
                {":ttl": values.encode(expiry_of(at))},
                only_if=f"{ROW_EXISTS} AND (attribute_not_exists(#ttl) OR #ttl < :ttl)",
                may_repeat=True,
            )

    def _current(self, user_id: str, session_id: str) -> Session | None:
        return self._at(user_id, keys.current_session_row(session_id))

    def _at(self, user_id: str, row: str) -> Session | None:
        item = self._table.get(keys.key(user_id, row), Projection.SESSION)
        return decode_session(item) if item and is_session_row(item) else None


def is_session_row(item: Item) -> bool:
    session_id, row = keys.session_id_of(item), item["SK"]["S"]
    forms = ("S#", "SESSION#")
    return bool(session_id) and row.startswith(forms) and row.endswith(f"#{session_id}")


def decode_session(item: Item) -> Session:
    row, status = item["SK"]["S"], _STATUSES.get(values.text(item, "status"))
    up, down = values.integer(item, "thumbsUp"), values.integer(item, "thumbsDown")
    return Session(
        user_id=keys.owner(item),
        session_id=keys.session_id_of(item),
        row=row,
        status=status,
        deleted=bool(values.boolean(item, "deleted"))
        or (values.text(item, "deleted") or "").lower() == "true"
        or status == "deleted"
        or row.startswith("S#DELETED#"),
        counters=None if up is None and down is None else Counts(up or 0, down or 0),
        created_at=values.time_in(item, "createdAt"),
        last_message_at=values.time_in(item, "lastMessageAt"),
        message_count=values.integer(item, "messageCount"),
        total_cost=values.number(item, "totalCost"),
        expires_at=values.number(item, "ttl"),
    )


def one_per_owner(sessions: Iterable[Session]) -> list[Session]:
    """Mid-move a session has two rows. Keep the one that it is moving to."""

    def newness(session: Session) -> tuple[bool, bool, bool, str]:
        is_current = session.row == keys.current_session_row(session.session_id)
        return is_current, session.deleted, session.row.startswith("S#"), session.row

    newest = {(row.user_id, row.session_id): row for row in sorted(sessions, key=newness)}
    return sorted(newest.values(), key=lambda session: (session.deleted, session.user_id))
