"""The admin's view of one session: ours alone, or ours added to the host's."""

from concurrent.futures import Future
from typing import Any

from response_feedback.api.request import Request
from response_feedback.background import in_background
from response_feedback.errors import (
    FeedbackError,
    Forbidden,
    HostUnavailable,
    NotSignedIn,
    SessionNotFound,
    TableUnavailable,
)
from response_feedback.host import Host
from response_feedback.identity.sign_in import SignIn
from response_feedback.observability import degraded
from response_feedback.rules.profile import Profile, overlay_profile, own_profile, session_feedback
from response_feedback.table.costs import Costs
from response_feedback.table.judgements import JudgedRow, judged_rows
from response_feedback.table.sessions import Sessions
from response_feedback.table.table import Table

HOST_SECONDS = 12.0

HostProfile = dict[str, Any] | None


class Profiles:
    def __init__(self, table: Table, sign_in: SignIn, host: Host | None) -> None:
        self._sessions = Sessions(table)
        self._costs = Costs(table)
        self._table = table
        self._sign_in = sign_in
        self._host = host

    def for_admin(self, request: Request, session_id: str) -> Profile | dict[str, Any]:
        asking_host = in_background(self._hosts_profile, request, session_id)
        self._admit(request, asking_host)

        # Only now: a caller who is refused must cost the host's table nothing.
        reading_sessions = in_background(self._sessions.all_with_id, session_id)
        reading_calls = in_background(self._costs.in_session, session_id)
        reading_rows = in_background(self._rows_or_nothing, session_id)
        hosts_profile = asking_host.result()
        sessions, rows = reading_sessions.result(), reading_rows.result()
        calls, undated = reading_calls.result()

        feedback, coverage = session_feedback(
            session_id,
            sessions,
            calls,
            [judged.row for judged in rows],
            undated_calls=undated,
            judgements=[judged.judgement for judged in rows if judged.judgement],
        )
        if hosts_profile:
            return overlay_profile(hosts_profile, feedback, coverage)
        if not sessions:
            raise SessionNotFound
        return own_profile(sessions[0], len(calls), feedback, coverage)

    def _admit(self, request: Request, asking_host: Future[HostProfile]) -> None:
        if request.admitted:
            return
        try:
            self._sign_in.require_admin(request)
        except FeedbackError:
            # Some hosts honour the admin scope without listing it among the permissions.
            if asking_host.result() is None:
                raise
        request.admitted = True

    def _hosts_profile(self, request: Request, session_id: str) -> HostProfile:
        if self._host is None:
            return None
        path = f"/admin/costs/sessions/{session_id}/profile"
        try:
            status, _, answer = self._host.get(request, path, seconds=HOST_SECONDS)
        except HostUnavailable as error:
            degraded("the host's profile", error.detail)
            return None
        if status in (401, 403):
            detail = answer.get("detail")
            refusal = NotSignedIn if status == 401 else Forbidden
            raise refusal(detail if isinstance(detail, str) else None)
        # This answer admits the caller, so a catch-all 200 from a wrong URL must not count.
        if status == 200 and answer.get("sessionId") == session_id:
            return answer
        if status != 404:
            degraded("the host's profile", f"The host answered {status} without one.")
        return None

    def _rows_or_nothing(self, session_id: str) -> list[JudgedRow]:
        try:
            return judged_rows(self._table, session_id)
        except TableUnavailable as error:
            degraded("thumbs", error.detail)
            return []
