"""A user's own thumbs, alone or on the host's message list."""

from concurrent.futures import Future

from pydantic_core import to_json

from response_feedback.api.reply import Reply
from response_feedback.api.request import Request
from response_feedback.background import in_background
from response_feedback.errors import FeedbackError
from response_feedback.host import Host
from response_feedback.identity.sign_in import SignIn
from response_feedback.observability import degraded
from response_feedback.rules.messages import MessageList, Paging, list_messages
from response_feedback.rules.overlay import overlay_thumbs
from response_feedback.rules.thumbs import Thumb, is_preview
from response_feedback.table.costs import Costs
from response_feedback.table.feedback import FeedbackRows
from response_feedback.table.sessions import Sessions
from response_feedback.table.table import Table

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

    def owned_thumbs(self, user_id: str, session_id: str) -> dict[int, Thumb]:
        if not is_preview(session_id):
            self._sessions.owned(user_id, session_id)
        return self._thumbs(user_id, session_id)

    def from_host(self, host: Host, request: Request, session_id: str, paging: Paging) -> Reply:
        reading = None
        if self._feedback_on:
            reading = in_background(
                lambda: self._thumbs(self._sign_in.user_id(request), session_id)
            )
        path = f"/sessions/{session_id}/messages"
        query = paging.model_dump(exclude_none=True)
        answer = host.get(request, path, query=query, seconds=HOST_SECONDS)
        request.admitted = True  # They get what the host told them, and only their own thumbs.
        # Waited for whatever the status: the identity lookup may carry a renewed cookie.
        thumbs = _arrived(reading, matters=answer.status == 200) if reading else None
        if answer.status == 200 and thumbs is not None and overlay_thumbs(answer.json, thumbs):
            return Reply(200, to_json(answer.json))
        return Reply(answer.status, answer.body)

    def from_table(self, request: Request, session_id: str, paging: Paging) -> MessageList:
        """With no host there are no bodies, only what the table knows of each message."""
        user_id = self._sign_in.user_id(request)
        reading = in_background(self._costs.session_turns, session_id)
        thumbs = self._thumbs(user_id, session_id) if self._feedback_on else {}
        own = {
            # Each message has its own share, so that the list adds up to what was spent.
            message.message_id: answer.part_at(message.message_id)
            for message, answer in reading.result().newest().items()
            if message.user_id == user_id
        }
        return list_messages(session_id, own, thumbs, paging)

    def _thumbs(self, user_id: str, session_id: str) -> dict[int, Thumb]:
        stored = [] if is_preview(session_id) else self._rows.thumbs_of(user_id, session_id)
        return {thumb.message.message_id: thumb.public() for thumb in stored}


def _arrived(reading: Future[dict[int, Thumb]], *, matters: bool) -> dict[int, Thumb] | None:
    try:
        return reading.result(timeout=THUMBS_SECONDS)
    except (FeedbackError, TimeoutError) as error:
        if matters:
            degraded("thumbs", str(error) or "They took too long.")
        return None
