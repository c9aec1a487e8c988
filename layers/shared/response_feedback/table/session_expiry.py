"""Find the session rows, in a table that we made, that would not expire with their last answer."""

from datetime import datetime
from typing import NamedTuple

from response_feedback.table import keys, values
from response_feedback.table.recorded_rows import is_the_recorders
from response_feedback.table.sessions import decode_session, is_session_row
from response_feedback.table.values import Item
from response_feedback.thumbs.sessions import Session


class LastUse(NamedTuple):
    session: Session
    at: datetime


class LastUses:
    """Takes a Scan's rows, in which a user's session rows follow their other rows."""

    def __init__(self) -> None:
        self._user = ""
        self._rated_at: dict[str, datetime] = {}
        self._written_by_the_app: set[str] = set()

    def after(self, item: Item) -> LastUse | None:
        """Gives a result only for a session row whose expiry is missing or too early."""
        if (user := keys.owner(item)) != self._user:
            self._user, self._rated_at, self._written_by_the_app = user, {}, set()
        session_id, row = keys.session_id_of(item), item["SK"]["S"]
        if row.startswith(keys.COST_PREFIX) and not is_the_recorders(item):
            self._written_by_the_app.add(session_id)
        elif "value" in item and (at := values.time_in(item, "updatedAt")):
            self._rated_at[session_id] = max(at, self._rated_at.get(session_id, at))
        elif is_session_row(item):
            return self._if_due(decode_session(item))
        return None

    def _if_due(self, session: Session) -> LastUse | None:
        # An app that writes the rows itself would never move the expiry on. We write no status.
        if session.status or session.session_id in self._written_by_the_app:
            return None
        if not (answered_at := session.last_message_at or session.created_at):
            return None
        at = max(answered_at, self._rated_at.get(session.session_id, answered_at))
        is_due = session.expires_at is None or session.expires_before_a_row_of(at)
        return LastUse(session, at) if is_due else None
