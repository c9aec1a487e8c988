"""A JSON reply, and its payload v2 form."""

import base64
import re
from typing import Any, NamedTuple

from pydantic_core import to_json

from response_feedback.api.headers import MARKER_HEADER, REQUEST_ID_HEADER
from response_feedback.api.request import Request
from response_feedback.errors import FeedbackError, ReplyTooLarge

GZIP_FROM_BYTES = 4096
# Lambda's limit is 6 MiB for the whole result. The rest is room for headers and cookies.
LARGEST_BODY_BYTES = 6 * 1024 * 1024 - 32 * 1024

_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)


class Reply(NamedTuple):
    status: int
    body: bytes = b""
    content_type: str = "application/json"
    if_too_large: str | None = None  # Where the client can get it for itself.
    security_policy: str = "default-src 'none'"

    @classmethod
    def of(cls, result: object) -> "Reply":
        if isinstance(result, Reply):
            return result
        return cls(204) if result is None else cls(200, to_json(result, by_alias=True))

    @classmethod
    def of_error(cls, error: FeedbackError, request: Request) -> "Reply":
        # Only our own faults put the id in the body: clients compare the other bodies whole.
        request_id = {"requestId": request.id} if error.status >= 500 else {}
        return cls(error.status, to_json({"detail": error.detail} | request_id))

    def for_gateway(self, request: Request) -> dict[str, Any]:
        headers = request.reply_headers | {
            MARKER_HEADER: "1",
            REQUEST_ID_HEADER: request.id,
            "cache-control": "no-store",
            "content-security-policy": self.security_policy,
            "x-content-type-options": "nosniff",
        }
        body, large = self.body, len(self.body) >= GZIP_FROM_BYTES
        if body:
            headers["content-type"] = self.content_type
        if large:
            headers["vary"] = "Accept-Encoding"
            if _ACCEPTS_GZIP.search(request.headers.get("accept-encoding", "")):
                headers["content-encoding"] = "gzip"
                body = _gzipped(body)
        # Even when it is text: escaping would make the size that Lambda sees unknown.
        encoded = large or not body.isascii()
        if encoded:
            body = base64.b64encode(body)
        if len(body) > LARGEST_BODY_BYTES:
            if self.if_too_large is None:
                raise ReplyTooLarge
            return redirect(request, self.if_too_large).for_gateway(request)
        return {
            "statusCode": self.status,
            "headers": headers,
            "cookies": list(request.reply_cookies),
            "body": body.decode(),
            "isBase64Encoded": encoded,
        }


def redirect(request: Request, url: str) -> Reply:
    request.reply_headers = {"location": url}
    return Reply(307)


def _gzipped(body: bytes) -> bytes:
    # Four times as fast as zlib, and imported here because a click never needs it.
    from isal import igzip

    return igzip.compress(body, compresslevel=1)
