"""Calls to the host's API, made with the caller's credential and nothing else of theirs."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import urllib3
from pydantic_core import from_json, to_json

from response_feedback.api.headers import MARKER_HEADER
from response_feedback.api.reply import Reply
from response_feedback.api.request import Credential, Request
from response_feedback.background import in_background
from response_feedback.deadline import deadline, seconds_left
from response_feedback.errors import HostReplyTooLarge, HostUnavailable, RequestLoop

SESSION_COOKIE = "__Host-bff_session"
AUTHORIZATION_SCHEME = "BFF"
CONNECT_SECONDS = 2.0
# Unzipped. More than this would not fit in our reply, and could exhaust the function's memory.
LARGEST_ANSWER_BYTES = 32 * 1024 * 1024


class HostAnswer(NamedTuple):
    status: int
    body: bytes
    json: dict[str, Any]


def json_object(body: bytes) -> dict[str, Any] | None:
    try:
        parsed = from_json(body, allow_inf_nan=False)
    except ValueError:
        return None
    return parsed if isinstance(parsed, dict) else None


def rewritten(original: Reply, changed: dict[str, Any]) -> Reply | None:
    """None if it is no longer JSON, as when the host sent a number too large for a float."""
    body = to_json(changed)
    if b"Infinity" in body and json_object(body) is None:
        return None
    return Reply(original.status, body, if_too_large=original.if_too_large)


def path_segment(session_id: str) -> str:
    return quote(session_id, safe=":+@=")


def host_credential(request: Request) -> Credential:
    return request.credential(SESSION_COOKIE, AUTHORIZATION_SCHEME)


class Host:
    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._connections = urllib3.PoolManager(maxsize=8, retries=False)

    def url(self, path: str, query: Mapping[str, str] | None = None) -> str:
        return self._base_url + path + (f"?{urlencode(query)}" if query else "")

    def get(
        self, request: Request, path: str, *, seconds: float, query: Mapping[str, str] | None = None
    ) -> HostAnswer:
        """The host's answer as a JSON object, whatever its status."""
        status, body, *_ = self.relay(request, self.url(path, query), seconds=seconds)
        parsed = json_object(body)
        if parsed is None:
            raise HostUnavailable(f"The host answered {status} without a JSON object.")
        return HostAnswer(status, body, parsed)

    def relay(self, request: Request, url: str, *, seconds: float) -> Reply:
        """The host's answer, byte for byte."""
        try:
            with deadline(seconds):
                # In a thread, because a socket's timeout starts again with each byte.
                sending = in_background(self._send, url, _headers(host_credential(request)))
                response, body = sending.result(timeout=seconds_left())
        except (urllib3.exceptions.HTTPError, TimeoutError) as error:
            raise HostUnavailable(_why_no_answer(error)) from None
        status, headers = response.status, response.headers
        if MARKER_HEADER in headers:
            raise RequestLoop
        # The host renews a session on one request only, and that may be this one.
        request.reply_cookies.extend(headers.getlist("set-cookie"))
        if "retry-after" in headers:
            request.reply_headers["retry-after"] = headers["retry-after"]
        if 300 <= status < 400:
            raise HostUnavailable("The host answered with a redirect. Check HOST_API_URL.")
        # A web page comes from a firewall or a wrong URL. Unless its status says "try later",
        # it would pass for the host's word on the caller or the session.
        if body[:64].lstrip().startswith(b"<") and status < 500 and status != 429:
            raise HostUnavailable(f"The host answered {status} with a web page.")
        if len(body) > LARGEST_ANSWER_BYTES:
            raise HostReplyTooLarge
        return Reply(status, body, headers.get("content-type", "application/json"), url)

    def _send(self, url: str, headers: dict[str, str]) -> tuple[urllib3.BaseHTTPResponse, bytes]:
        def attempt() -> tuple[urllib3.BaseHTTPResponse, bytes]:
            if not (seconds := seconds_left()):
                raise TimeoutError
            timeout = urllib3.Timeout(total=seconds, connect=CONNECT_SECONDS)
            with self._connections.request(
                "GET", url, headers=headers, timeout=timeout, redirect=False, preload_content=False
            ) as response:
                return response, response.read(LARGEST_ANSWER_BYTES + 1)

        try:
            return attempt()
        except urllib3.exceptions.ProtocolError:
            # A kept connection can die while the function is frozen. urllib3's own retry
            # would start its timeout afresh.
            return attempt()


def _why_no_answer(error: Exception) -> str:
    if isinstance(error, urllib3.exceptions.SSLError):
        return "The host did not answer: no secure connection could be made."
    if isinstance(error, TimeoutError | urllib3.exceptions.ReadTimeoutError):
        return "The host did not answer in time."
    return "The host did not answer: the connection failed."


def _headers(credential: Credential) -> dict[str, str]:
    headers = {"accept": "application/json", "accept-encoding": "gzip", MARKER_HEADER: "1"}
    if credential.from_cookie:
        return headers | {"cookie": f"{SESSION_COOKIE}={credential.secret}"}
    return headers | {"authorization": f"{AUTHORIZATION_SCHEME} {credential.secret}"}
