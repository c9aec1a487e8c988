"""Write the session row of an app that has no writer of its own. Each write can be repeated."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from response_feedback.recording.inputs import OwnedSession
from response_feedback.recording.updates import assignments, in_session
from response_feedback.table import keys, values
from response_feedback.table.table import ConditionFailed, Table

_IS_LATEST = "attribute_not_exists(#lastMessageAt) OR #lastMessageAt <= :lastMessageAt"


class SessionRows:
    def __init__(self, table: Table) -> None:
        self._table = table

    def answered(self, session: OwnedSession, at: datetime) -> None:
        """Makes the row if there is none, because a thumb is refused without it."""
        with suppress(ConditionFailed):
            self._update(session, {"lastMessageAt": values.spelt(at)}, at, only_if=_IS_LATEST)

    def mark_deleted(self, session: OwnedSession) -> None:
        self._update(session, {"deleted": True}, self._table.now())

    def _update(
        self, session: OwnedSession, changes: dict[str, Any], at: datetime, only_if: str = ""
    ) -> None:
        """This is never a put, which would erase the counters."""
        always = in_session(session) | {keys.BY_SESSION.sort: keys.SESSION_ROW} | changes
        self._table.update(
            keys.key(session.user_id, keys.current_session_row(session.session_id)),
            *assignments(always, once={"createdAt": values.spelt(at)}),
            only_if=only_if,
            may_repeat=True,
        )
