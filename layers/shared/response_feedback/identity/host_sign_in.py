"""Ask the host who is calling, so that we hold none of its keys or tokens."""

import hashlib
import threading
import time
from typing import Any, NamedTuple

from response_feedback.api.request import AdminKind, Credential, Request
from response_feedback.errors import Forbidden, HostUnavailable, NotSignedIn
from response_feedback.host import Host, host_credential, path_segment
from response_feedback.identity.sign_in import check_csrf

LOOKUP_SECONDS = 5.0
CACHE_SECONDS = 60
CACHE_ENTRIES = 1024
ADMIN_ROLE = "system_admin"
ADMIN_SCOPE = "admin.costs"
AUTHORS = ("owner", "editor")


class _Caller(NamedTuple):
    user_id: str
    csrf_token: str
    asked_at: float


class HostSignIn:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._recent: dict[bytes, _Caller] = {}
        self._lock = threading.Lock()

    def credential(self, request: Request) -> Credential:
        return host_credential(request)

    def user_id(self, request: Request) -> str:
        credential = self.credential(request)
        key = hashlib.sha256(f"{credential.from_cookie} {credential.secret}".encode()).digest()
        caller = self._recent.get(key)
        if caller is None or time.time() - caller.asked_at >= CACHE_SECONDS:
            caller = self._look_up(request)
            self._remember(key, caller)
        check_csrf(request, credential, caller.csrf_token)
        return caller.user_id

    def require_admin(self, request: Request) -> AdminKind:
        granted = self._ask(request, "/users/me/permissions")
        if _lists(granted, "appRoles", ADMIN_ROLE):
            return "full"
        if _has_admin_scope(granted):
            return "readOnly"
        raise Forbidden

    def require_author(self, request: Request, agent_id: str) -> None:
        try:
            self.require_admin(request)
        except Forbidden:
            if self._permission_on(request, agent_id) not in AUTHORS:
                raise

    def _permission_on(self, request: Request, agent_id: str) -> object:
        agent = self._host.get(request, f"/agents/{path_segment(agent_id)}", seconds=LOOKUP_SECONDS)
        if agent.status == 401:
            raise NotSignedIn
        # 404 is also the answer of a host whose agents are switched off.
        if agent.status not in (200, 400, 403, 404, 422):
            raise HostUnavailable(f"The host answered {agent.status} about the agent.")
        return agent.json.get("userPermission") if agent.status == 200 else None

    def _look_up(self, request: Request) -> _Caller:
        asked_at = time.time()
        session = self._ask(request, "/auth/session")
        user_id, token = session.get("user_id"), session.get("csrf_token")
        if not user_id or not isinstance(user_id, str):
            raise HostUnavailable("The host's /auth/session named no user. Check HOST_API_URL.")
        return _Caller(user_id, token if isinstance(token, str) else "", asked_at)

    def _remember(self, key: bytes, caller: _Caller) -> None:
        with self._lock:
            self._recent.pop(key, None)
            self._recent[key] = caller
            if len(self._recent) > CACHE_ENTRIES:
                del self._recent[next(iter(self._recent))]

    def _ask(self, request: Request, path: str) -> dict[str, Any]:
        answer = self._host.get(request, path, seconds=LOOKUP_SECONDS)
        if answer.status == 401:
            raise NotSignedIn
        if answer.status == 403:
            raise Forbidden
        if answer.status != 200:
            raise HostUnavailable(f"The host answered {answer.status} on {path}.")
        return answer.json


def _has_admin_scope(granted: dict[str, Any]) -> bool:
    # Host revisions differ in where they list scopes.
    places = (granted, granted.get("effectivePermissions"))
    return any(_lists(place, "adminScopes", ADMIN_SCOPE) for place in places)


def _lists(place: object, key: str, wanted: str) -> bool:
    listed = place.get(key) if isinstance(place, dict) else None
    return isinstance(listed, list) and wanted in listed
