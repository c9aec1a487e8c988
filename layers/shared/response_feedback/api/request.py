"""One payload v2 event, and all the state that belongs to it alone."""

import base64
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from response_feedback.api.headers import CLICKED_AT_HEADER
from response_feedback.errors import BodyTooLarge, InvalidInput, NotSignedIn
from response_feedback.jobs import USUAL_BODY_KB

LARGEST_BODY_BYTES = USUAL_BODY_KB * 1024
LARGEST_CLOCK_GAP_MS = 60_000

# Visible ASCII without ";", so that a credential can be forwarded in a header as it is.
_CREDENTIAL = re.compile(r"[!-:<-~]+")

AdminKind = Literal["full", "readOnly"]


class Credential(NamedTuple):
    secret: str
    from_cookie: bool

    def __repr__(self) -> str:
        return f"Credential(from_cookie={self.from_cookie})"


class Request:
    user_id: str  # Set before the handler runs, on routes with Access.USER or AUTHOR.
    admin_kind: AdminKind  # The same, on routes with Access.ADMIN.

    def __init__(self, event: Mapping[str, Any]) -> None:
        self._event = event
        self.id: str = event["requestContext"]["requestId"]
        self.method: str = event["requestContext"]["http"]["method"]
        self.received_at: int | None = event["requestContext"].get("timeEpoch")  # In ms.
        self.route_key: str = event["routeKey"]
        self.headers: Mapping[str, str] = event.get("headers") or {}
        self.path: Mapping[str, str] = event.get("pathParameters") or {}
        self.query: Mapping[str, str] = event.get("queryStringParameters") or {}
        self.reply_cookies: list[str] = []
        self.reply_headers: dict[str, str] = {}
        # A handler sets this only when it has checked the caller in the dispatcher's place.
        self.admitted = False

    @property
    def is_signed(self) -> bool:
        """API Gateway adds this only after IAM has allowed the request."""
        return bool((self._event["requestContext"].get("authorizer") or {}).get("iam"))

    @property
    def clicked_at(self) -> int | None:
        """A slow link reorders clicks, so the browser's time counts, to within a minute of ours."""
        sent, received = self.headers.get(CLICKED_AT_HEADER), self.received_at
        if sent is None or received is None:
            return received
        if not re.fullmatch(r"[0-9]{1,15}", sent):
            raise InvalidInput("X-Clicked-At: must be a time in milliseconds since 1970")
        return min(max(int(sent), received - LARGEST_CLOCK_GAP_MS), received + LARGEST_CLOCK_GAP_MS)

    def body(self, at_most: int = LARGEST_BODY_BYTES) -> bytes:
        text: str = self._event.get("body") or ""
        body = base64.b64decode(text) if self._event.get("isBase64Encoded") else text.encode()
        if len(body) > at_most:
            raise BodyTooLarge(f"The request body is over {at_most // 1024} KB.")
        return body

    def cookie(self, name: str) -> str:
        # API Gateway moves cookies into their own list; emulators leave them in the header.
        for pair in self._event.get("cookies") or self.headers.get("cookie", "").split(";"):
            key, _, value = pair.strip().partition("=")
            if key == name:
                return str(value)
        return ""

    def credential(self, cookie_name: str, scheme: str) -> Credential:
        """The cookie if there is one, or else the Authorization header."""
        sent_scheme, _, token = self.headers.get("authorization", "").strip().partition(" ")
        cookie = self.cookie(cookie_name)
        secret = cookie or (token.strip() if sent_scheme.lower() == scheme.lower() else "")
        if not _CREDENTIAL.fullmatch(secret):
            raise NotSignedIn
        return Credential(secret, from_cookie=bool(cookie))
