"""What every way of signing in provides, and the CSRF rule that they share."""

import hmac
from typing import Protocol

from response_feedback.api.request import AdminKind, Credential, Request
from response_feedback.errors import BadCsrfToken


class SignIn(Protocol):
    def credential(self, request: Request) -> Credential:
        """Find the credential without checking it, or raise NotSignedIn."""

    def user_id(self, request: Request) -> str:
        """Check the credential, and the CSRF token of a cookie write."""

    def require_admin(self, request: Request) -> AdminKind:
        """Decide afresh on every call."""

    def require_author(self, request: Request, agent_id: str) -> None:
        """Decide afresh on every call. An admin passes too."""


def check_csrf(request: Request, credential: Credential, expected: str) -> None:
    """Browsers attach cookies to other sites' requests, but never a header."""
    if not credential.from_cookie or request.method == "GET":
        return
    sent = request.headers.get("x-csrf-token", "")
    if not expected or not hmac.compare_digest(sent.encode(), expected.encode()):
        raise BadCsrfToken
