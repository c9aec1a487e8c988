"""The admin's view of one session: ours alone, or ours added to the host's."""

from concurrent.futures import Future
from typing import Any, NamedTuple

from response_feedback.api.reply import Reply
from response_feedback.api.request import Request
from response_feedback.background import in_background
from response_feedback.errors import (
    FeedbackError,
    Forbidden,
    HostUnavailable,
    InvalidInput,
    NotSignedIn,
    SessionNotFound,
    TableUnavailable,
)
from response_feedback.host import Host, json_object, path_segment, rewritten
from response_feedback.identity.sign_in import SignIn
from response_feedback.observability import cause_of, degraded
from response_feedback.profile.summary import (
    DataCoverage,
    Profile,
    SessionFeedback,
    overlay_profile,
    own_profile,
    session_feedback,
)
from response_feedback.table.costs import Costs
from response_feedback.table.judgements import JudgedRow, judged_rows
from response_feedback.table.sessions import Sessions
from response_feedback.table.table import Table
from response_feedback.thumbs.sessions import Session
from response_feedback.thumbs.thumb import SESSION_ID_RULE, can_hold_thumbs

HOST_SECONDS = 24.0

HostProfile = dict[str, Any] | None


class _FromHost(NamedTuple):
    reply: Reply
    profile: HostProfile  # None: a reply that we can only pass on.


class _FromTable(NamedTuple):
    sessions: list[Session]
    call_count: int
    feedback: SessionFeedback
    coverage: DataCoverage


class Profiles:
    def __init__(self, table: Table, sign_in: SignIn, host: Host | None) -> None:
        self._sessions = Sessions(table)
        self._costs = Costs(table)
        self._table = table
        self._sign_in = sign_in
        self._host = host

    def for_admin(self, request: Request, session_id: str) -> Profile | dict[str, Any] | Reply:
        asking_host = in_background(self._ask_host, request, session_id)
        self._admit(request, asking_host)
        # Only now: a caller who is refused must cost the host's table nothing.
        reading = in_background(self._read_table, session_id)
        if from_host := asking_host.result():
            return _with_our_part(from_host, reading) or from_host.reply
        sessions, call_count, feedback, coverage = reading.result()
        if not sessions:
            raise SessionNotFound
        return own_profile(sessions[0], call_count, feedback, coverage)

    def _admit(self, request: Request, asking_host: Future[_FromHost | None]) -> None:
        if request.admitted:
            return
        try:
            self._sign_in.require_admin(request)
        except FeedbackError as refusal:
            # Some hosts honour the admin scope without listing it among the permissions.
            try:
                from_host = asking_host.result()
            except HostUnavailable:
                raise refusal from None
            if from_host is None or from_host.profile is None:
                raise
        request.admitted = True

    def _ask_host(self, request: Request, session_id: str) -> _FromHost | None:
        """None only if the host has no profile. Its page would crash on ours in any other case."""
        if self._host is None:
            return None
        url = self._host.url(f"/admin/costs/sessions/{path_segment(session_id)}/profile")
        reply = self._host.relay(request, url, seconds=HOST_SECONDS)
        status, answer = reply.status, json_object(reply.body)
        if status == 404:
            return None
        if status in (401, 403):
            detail = (answer or {}).get("detail")
            refusal = NotSignedIn if status == 401 else Forbidden
            raise refusal(detail if isinstance(detail, str) else None)
        # This answer admits the caller, so a catch-all 200 from a wrong URL must not count.
        if status == 200 and answer is not None and answer.get("sessionId") == session_id:
            return _FromHost(reply, answer)
        if status >= 500 or (status == 200 and answer is not None):
            raise HostUnavailable(f"The host answered {status} without a profile.")
        return _FromHost(reply, None)

    def _read_table(self, session_id: str) -> _FromTable:
        if not can_hold_thumbs(session_id):
            raise InvalidInput(f"sessionId: {SESSION_ID_RULE}")
        reading_sessions = in_background(self._sessions.all_with_id, session_id)
        reading_rows = in_background(self._rows_if_readable, session_id)
        calls, undated = self._costs.in_session(session_id)
        sessions, found = reading_sessions.result(), reading_rows.result()
        rows = found or []
        feedback, coverage = session_feedback(
            session_id,
            sessions,
            calls,
            [judged.row for judged in rows],
            undated_calls=undated,
            judgements=[judged.judgement for judged in rows if judged.judgement],
            earlier_clicks=[click for judged in rows for click in judged.earlier_clicks],
        )
        coverage = coverage.model_copy(update={"thumbs_read": found is not None})
        call_count = sum(call.fact("calls") or 0 for call in calls)
        return _FromTable(sessions, call_count, feedback, coverage)

    def _rows_if_readable(self, session_id: str) -> list[JudgedRow] | None:
        try:
            return judged_rows(self._table, session_id)
        except TableUnavailable as error:
            degraded("thumbs", error.detail)
            return None


def _with_our_part(from_host: _FromHost, reading: Future[_FromTable]) -> Reply | None:
    """None if it cannot be added."""
    if from_host.profile is None:
        return None
    try:
        _, _, feedback, coverage = reading.result()
        return rewritten(from_host.reply, overlay_profile(from_host.profile, feedback, coverage))
    except Exception as error:  # noqa: BLE001 - No fault of ours may cost an admin the host's page.
        degraded("our part of the profile", cause_of(error))
        return None
