"""A user's own thumbs, alone or on the host's message list."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

from response_feedback.answers.turns import SessionTurns
from response_feedback.api.headers import THUMBS_HEADER
from response_feedback.api.reply import Reply, redirect
from response_feedback.api.request import Request
from response_feedback.background import in_background
from response_feedback.conversation.messages import MessageList, Paging, list_messages
from response_feedback.conversation.overlay import overlay_thumbs
from response_feedback.deadline import seconds_left
from response_feedback.errors import HostReplyTooLarge, InvalidInput, TableUnavailable
from response_feedback.host import Host, json_object, path_segment, rewritten
from response_feedback.identity.sign_in import SignIn
from response_feedback.observability import cause_of, degraded
from response_feedback.table.costs import Costs
from response_feedback.table.feedback import FeedbackRows
from response_feedback.table.sessions import Sessions
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import (
    SESSION_ID_RULE,
    MessageId,
    Thumb,
    can_hold_thumbs,
    is_preview,
)

HOST_SECONDS = 24.0
# How long a conversation that has arrived waits for its thumbs before it goes without.
THUMBS_SECONDS = 2.0


class Conversation:
    def __init__(self, table: Table, sign_in: SignIn, *, feedback_on: bool) -> None:
        self._sessions = Sessions(table)
        self._costs = Costs(table)
        self._rows = FeedbackRows(table)
        self._sign_in = sign_in
        self._feedback_on = feedback_on

    def owned_thumbs(
        self, user_id: str, session_id: str, *, may_regenerate: bool = False
    ) -> dict[MessageId, Thumb]:
        """The host never gives a new answer under an old one's id, but another app may."""
        if is_preview(session_id):
            return {}
        self._sessions.owned(user_id, session_id)
        turns = partial(self._costs.session_turns, session_id) if may_regenerate else None
        return self._thumbs(user_id, session_id, turns)

    def from_host(self, host: Host, request: Request, session_id: str, paging: Paging) -> Reply:
        reading = None
        if self._feedback_on and can_hold_thumbs(session_id):
            reading = in_background(
                lambda: self._thumbs(self._sign_in.user_id(request), session_id)
            )
        query = paging.model_dump(exclude_none=True)
        url = host.url(f"/sessions/{path_segment(session_id)}/messages", query)
        try:
            answer = host.relay(request, url, seconds=HOST_SECONDS)
        except HostReplyTooLarge:
            answer = redirect(request, url)
        request.admitted = True  # They get what the host told them, and only their own thumbs.
        if reading:
            # Whatever the status: the identity lookup may carry a renewed cookie.
            wait([reading], timeout=seconds_left(at_most=THUMBS_SECONDS))
        if answer.status != 200:
            return answer
        overlaid = _with_thumbs(answer, reading) if reading else None
        request.reply_headers[THUMBS_HEADER] = "included" if overlaid else "missing"
        return overlaid or answer

    def from_table(self, request: Request, session_id: str, paging: Paging) -> MessageList:
        """With no host there are no bodies, only what the table knows of each message."""
        if not can_hold_thumbs(session_id):
            raise InvalidInput(f"sessionId: {SESSION_ID_RULE}")
        user_id = self._sign_in.user_id(request)
        request.reply_headers[THUMBS_HEADER] = "included" if self._feedback_on else "missing"
        session = self._sessions.find(user_id, session_id)
        if session and session.deleted:  # It looks like one that is missing or someone else's.
            return list_messages(session_id, {}, {}, paging)
        reading = in_background(self._costs.session_turns, session_id)
        thumbs = self._thumbs(user_id, session_id, reading.result) if self._feedback_on else {}
        own = {
            # Each message has its own share, so that the list adds up to what was spent.
            message.message_id: answer.part_at(message.message_id)
            for message, answer in reading.result().newest().items()
            if message.user_id == user_id
        }
        return list_messages(session_id, own, thumbs, paging)

    def _thumbs(
        self, user_id: str, session_id: str, read_turns: Callable[[], SessionTurns] | None = None
    ) -> dict[MessageId, Thumb]:
        """With `read_turns`, less those on an answer that has been regenerated since."""
        stored = [] if is_preview(session_id) else self._rows.thumbs_of(user_id, session_id)
        if stored and read_turns:
            try:
                turns = read_turns()
                stored = [thumb for thumb in stored if not turns.was_regenerated(thumb)]
            except TableUnavailable as error:
                degraded("regenerated answers", error.detail)
        return {thumb.message.message_id: thumb.public() for thumb in stored}


def _with_thumbs(answer: Reply, reading: Future[dict[MessageId, Thumb]]) -> Reply | None:
    """None if they cannot be added."""
    try:
        thumbs = reading.result(timeout=0)
        if (page := json_object(answer.body)) is not None:
            overlaid = rewritten(answer, page) if overlay_thumbs(page, thumbs) else answer
            if overlaid:
                return overlaid
        degraded("thumbs", "The host's answer could not be rewritten.")
    except Exception as error:  # noqa: BLE001 - No fault of ours may cost a user their messages.
        degraded("thumbs", cause_of(error))
    return None
