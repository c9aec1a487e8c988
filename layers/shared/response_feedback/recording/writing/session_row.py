"""Write the session row of an app that has no writer of its own. Each write can be repeated."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from response_feedback.recording.inputs import OwnedSession
from response_feedback.recording.writing.updates import assignments, in_session
from response_feedback.table import keys, values
from response_feedback.table.ownership import Ownership
from response_feedback.table.table import ConditionFailed, Table
from response_feedback.thumbs.thumb import expiry_of

_IS_LATEST = "attribute_not_exists(#lastMessageAt) OR #lastMessageAt <= :lastMessageAt"


class SessionRows:
    """Share one, because it remembers whether the table is ours."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._ownership = Ownership(table)

    def answered(self, session: OwnedSession, at: datetime) -> None:
        """Makes the row if there is none, because a thumb is refused without it."""
        latest = {"lastMessageAt": values.spelt(at), **self._expiry(at)}
        with suppress(ConditionFailed):
            self._update(session, latest, {"createdAt": values.spelt(at)}, only_if=_IS_LATEST)

    def mark_deleted(self, session: OwnedSession) -> None:
        """A row that has an expiry keeps it, so that it hides its thumbs while they last."""
        now = self._table.now()
        once = {"createdAt": values.spelt(now), **self._expiry(now)}
        self._update(session, {"deleted": True}, once)

    def _expiry(self, at: datetime) -> dict[str, int]:
        """In a table that we did not make, the row may be the app's own, and must stay."""
        return {"ttl": expiry_of(at)} if self._ownership.is_own_table() else {}

    def _update(
        self,
        session: OwnedSession,
        changes: dict[str, Any],
        once: dict[str, Any],
        only_if: str = "",
    ) -> None:
        """This is never a put, which would erase the counters."""
        always = in_session(session) | {keys.BY_SESSION.sort: keys.SESSION_ROW} | changes
        self._table.update(
            keys.key(session.user_id, keys.current_session_row(session.session_id)),
            *assignments(always, once),
            only_if=only_if,
            may_repeat=True,
        )
