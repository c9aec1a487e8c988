"""Who answers each route? Every probe goes without a credential, so none can change anything."""

from collections.abc import Iterator
from typing import Literal

import urllib3

from response_feedback.api.headers import MARKER_HEADER
from response_feedback.jobs import GET_CONSOLE, GET_MESSAGES, GET_PROFILE, ROUTES, Route
from response_feedback.pages.console import REFUSAL_POLICY
from response_feedback_cli.operations.findings import Finding, note, ok, problem

SECONDS = 10
SECURITY_HEADERS = (
    "content-security-policy",
    "x-content-type-options",
    "x-frame-options",
    "strict-transport-security",
)

Answerer = Literal["response-feedback", "the host", "API Gateway", "something else", "nobody"]


def check_host(base_url: str) -> Iterator[Finding]:
    paths = ("/auth/session", "/users/me/permissions", _path(GET_MESSAGES), _path(GET_PROFILE))
    for path in paths:
        who, status = _probe("GET", base_url + path)
        subject, found = f"host {path}", _found(who, status)
        optional = path == _path(GET_PROFILE) and status == 404
        if who == "the host" and (status == 401 or optional):
            yield ok(subject, found)
        elif who == "response-feedback":
            yield problem(
                subject, found, "Point HOST_API_URL at /host-api, which never reaches us."
            )
        else:
            todo = "Expected a JSON 401. Check HOST_API_URL and its CloudFront behaviour."
            yield problem(subject, found, todo)
    if base_url.endswith("/host-api"):
        yield from _check_security_headers(base_url.removesuffix("/host-api"))


def _check_security_headers(site_url: str) -> Iterator[Finding]:
    """The host relies on them to keep an uploaded file from running as one of its pages."""
    usual, ours = (_send("GET", f"{site_url}/{way}/auth/session") for way in ("api", "host-api"))
    if usual is None or ours is None:
        return
    lost = [
        name
        for name in SECURITY_HEADERS
        if usual.headers.get(name, "") not in ours.headers.get(name, "")
    ]
    if lost:
        todo = "Copy feedback-behaviours.ts again, pass it the host's /api/* behaviour, and deploy."
        yield problem("/host-api", f"lacks headers that /api has: {', '.join(lost)}", todo)
    else:
        yield ok("/host-api", "has the security headers that /api has")


def check_site(site_url: str) -> Iterator[Finding]:
    base_url = site_url.removesuffix("/api") + "/api"
    for route in ROUTES:
        who, status = _probe(route.method, base_url + _path(route))
        found = _found(who, status)
        if who == "response-feedback" and status == 401:
            yield ok(route.key, found)
        elif who == "the host":
            yield note(route.key, found, "To take it over, add its behaviour ahead of /api/*.")
        else:
            yield problem(route.key, found, _TODO[who])
    yield from _check_console_policy(base_url + GET_CONSOLE.path)


def _check_console_policy(url: str) -> Iterator[Finding]:
    """The host's policy for /api allows no script, and would leave the page blank."""
    response = _send("GET", url)
    if response is None or MARKER_HEADER not in response.headers:
        return
    if response.headers.get("content-security-policy") == REFUSAL_POLICY:
        yield ok("console", f"keeps its own security policy, at {url}")
    else:
        todo = "Copy feedback-behaviours.ts again. If it is current, deploy this release."
        yield problem("console", "its content security policy is not this release's", todo)


_TODO: dict[Answerer, str] = {
    "response-feedback": "Expected 401. Read the function's log.",
    "API Gateway": "Attach the function that strips /api to this route's behaviour.",
    "something else": "Check --url, and that no error page, redirect or firewall covers /api.",
    "nobody": "Check --url, and that this machine can reach it.",
}


def _path(route: Route) -> str:
    return route.path.format(
        sessionId="preview-doctor",
        messageId=0,
        agentId="doctor",
        name="doctor",
        action="pause",
        id=0,
    )


def _found(who: Answerer, status: int | None) -> str:
    return f"{who} answered" + (f" ({status})" if status else "")


def _send(method: str, url: str) -> urllib3.BaseHTTPResponse | None:
    try:
        return urllib3.request(method, url, timeout=SECONDS, retries=False, redirect=False)
    except urllib3.exceptions.HTTPError:
        return None


def _probe(method: str, url: str) -> tuple[Answerer, int | None]:
    response = _send(method, url)
    if response is None:
        return "nobody", None
    if MARKER_HEADER in response.headers:
        return "response-feedback", response.status
    if response.data.startswith(b'{"detail"'):
        return "the host", response.status
    is_gateway = response.data.startswith(b'{"message"')
    return "API Gateway" if is_gateway else "something else", response.status
