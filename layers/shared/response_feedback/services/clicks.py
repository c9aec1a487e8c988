"""A user's clicks: check the session is theirs, write the row, then move the counters."""

from response_feedback.errors import TableUnavailable
from response_feedback.observability import Metric, count, logger
from response_feedback.rules.counters import PreviousThumb, delta
from response_feedback.rules.sessions import Session
from response_feedback.rules.thumbs import (
    MessageRef,
    StoredSignal,
    StoredThumb,
    Thumb,
    ThumbChoice,
    is_preview,
)
from response_feedback.table.feedback import FeedbackRows
from response_feedback.table.sessions import Sessions
from response_feedback.table.table import Table


class Clicks:
    def __init__(self, table: Table, *, counters_on: bool) -> None:
        self._now = table.now
        self._sessions = Sessions(table)
        self._rows = FeedbackRows(table)
        self._counters_on = counters_on

    def record(self, message: MessageRef, choice: ThumbChoice) -> Thumb:
        thumb = StoredThumb(
            message, choice.value, choice.reason, choice.retry_message_id, self._now()
        )
        if is_preview(message.session_id):
            return thumb.public()
        session = self._sessions.owned(message.user_id, message.session_id)
        replaced = self._rows.put(thumb, counted=self._counters_on)
        self._move_counters(session, replaced, thumb.value)
        count(
            Metric.THUMBS, value="up" if thumb.value == 1 else "down", reason=thumb.reason or "none"
        )
        if thumb.retry_message_id is None:
            thumb = thumb._replace(retry_message_id=replaced.retry_message_id)
        return thumb.public()

    def withdraw(self, message: MessageRef) -> None:
        if not is_preview(message.session_id):
            session = self._sessions.owned(message.user_id, message.session_id)
            self._move_counters(session, self._rows.remove(message), 0)

    def signal(self, signal: StoredSignal) -> None:
        if not is_preview(signal.message.session_id):
            self._sessions.owned(signal.message.user_id, signal.message.session_id)
            self._rows.add_signal(signal)

    def _move_counters(self, session: Session, replaced: PreviousThumb, value: int) -> None:
        """The row is the truth and is already written, so nothing here fails the click."""
        change = delta(replaced, value, session.counters, self._now())
        if not self._counters_on or not any(change):
            return
        try:
            if self._sessions.move_counters(session, change):
                return
            cause = "The session row is gone or keeps moving."
        except TableUnavailable as error:
            cause = error.detail
        logger.warning("Counters not updated", session_id=session.session_id, cause=cause)
        count(Metric.FAILED_COUNTER_UPDATES)
