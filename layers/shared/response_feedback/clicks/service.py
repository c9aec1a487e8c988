"""A user's clicks: check the session is theirs, write the row, then move the counters."""

from response_feedback.errors import LaterClick, TableUnavailable
from response_feedback.observability import Metric, count, logger
from response_feedback.table.feedback import FeedbackRows, Overtaken
from response_feedback.table.ownership import Ownership
from response_feedback.table.sessions import Sessions
from response_feedback.table.table import Table
from response_feedback.thumbs.counters import PreviousThumb, delta
from response_feedback.thumbs.sessions import Session
from response_feedback.thumbs.thumb import (
    MessageRef,
    StoredSignal,
    StoredThumb,
    Thumb,
    ThumbChoice,
    is_preview,
)

_LOST_REPLY = "A write's reply was lost, so the thumb that it replaced is unknown."


class Clicks:
    """`requested_at` is the click's time in milliseconds. The latest wins."""

    def __init__(self, table: Table, *, counters_on: bool) -> None:
        self._table = table
        self._now = table.now
        self._sessions = Sessions(table)
        self._ownership = Ownership(table)
        self._rows = FeedbackRows(table)
        self._counters_on = counters_on

    def record(
        self, message: MessageRef, choice: ThumbChoice, requested_at: int | None = None
    ) -> Thumb:
        thumb = StoredThumb(
            message, choice.value, choice.reason, choice.retry_message_id, self._now()
        )
        if is_preview(message.session_id):
            return thumb.public()
        session = self._sessions.owned(message.user_id, message.session_id)
        try:
            replaced = self._rows.put(
                thumb,
                counted=self._counters_on,
                requested_at=requested_at,
                may_be_new=session.has_room_for_a_thumb(),
                on_lost_reply=lambda: self._report_drift(session, _LOST_REPLY),
            )
        except Overtaken as overtaken:
            if overtaken.by is None:
                raise LaterClick from None
            return overtaken.by.public()
        self._move_counters(session, replaced, thumb.value)
        self._keep_session_for(thumb, session)
        count(
            Metric.THUMBS, value="up" if thumb.value == 1 else "down", reason=thumb.reason or "none"
        )
        if thumb.retry_message_id is None:
            thumb = thumb._replace(retry_message_id=replaced.retry_message_id)
        return thumb.public()

    def withdraw(
        self, message: MessageRef, requested_at: int | None = None, *, may_regenerate: bool = False
    ) -> None:
        """The host never gives a new answer under an old one's id, but another app may."""
        if is_preview(message.session_id):
            return
        session = self._sessions.owned(message.user_id, message.session_id)
        kept = self._thumbs_on_earlier_attempts(message) if may_regenerate else []
        try:
            removed = self._rows.withdraw(
                message,
                kept,
                counted=self._counters_on,
                requested_at=requested_at,
                on_lost_reply=lambda: self._report_drift(session, _LOST_REPLY),
            )
        except Overtaken:
            raise LaterClick from None
        self._move_counters(session, removed, kept[0].value if kept else 0)

    def signal(self, signal: StoredSignal) -> None:
        if not is_preview(signal.message.session_id):
            self._sessions.owned(signal.message.user_id, signal.message.session_id)
            self._rows.add_signal(signal)

    def _thumbs_on_earlier_attempts(self, message: MessageRef) -> list[StoredThumb]:
        """The user no longer sees these, so a withdrawal is not about them."""
        # Imported here, because no other click reads cost rows.
        from response_feedback.table.costs import Costs

        turns = Costs(self._table).session_turns(message.session_id)
        if len(turns.given_at(message)) < 2:
            return []
        return turns.of_earlier_attempts([], self._rows.clicks_on(message))

    def _keep_session_for(self, thumb: StoredThumb, session: Session) -> None:
        """With no session row, a thumb would still count, but could not be seen or withdrawn."""
        try:
            if session.expires_before_a_row_of(thumb.updated_at) and self._ownership.is_own_table():
                self._sessions.expire_with_a_row_of(session, thumb.updated_at)
        except TableUnavailable as error:
            logger.warning("Expiry not moved", session_id=session.session_id, cause=error.detail)

    def _move_counters(self, session: Session, replaced: PreviousThumb, value: int) -> None:
        """The row is the truth and is already written, so nothing here fails the click."""
        if not self._counters_on:
            return
        try:
            if replaced.counted_as and session.counters is None:
                # Then the thumb may never have been counted. Or the index only lags.
                session = self._sessions.confirmed(session)
            change = delta(replaced, value, session.counters, self._now())
            if any(change) and not self._sessions.move_counters(session, change):
                self._report_drift(session, "The session row is gone or keeps moving.")
        except TableUnavailable as error:
            self._report_drift(session, error.detail)

    def _report_drift(self, session: Session, cause: str) -> None:
        if self._counters_on:
            logger.warning("Counters not updated", session_id=session.session_id, cause=cause)
            count(Metric.FAILED_COUNTER_UPDATES)
