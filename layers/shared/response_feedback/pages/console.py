"""The admin console's page, and what a browser sees if it is refused."""

from functools import cache
from html import escape

from response_feedback.api.reply import Reply
from response_feedback.api.request import Request
from response_feedback.errors import FeedbackError
from response_feedback.model import Output
from response_feedback.pages.page import Page, page
from response_feedback.pages.scripts import bundle

SETTINGS_TYPE = "application/vnd.response-feedback.settings+json"  # In `Accept`, and internal.
_TITLE = "Feedback console"
_NO_SCRIPT = "<noscript>This needs JavaScript.</noscript>"
_WHY_REFUSED = {
    401: "Sign in to the chat app first, then open this page again.",
    403: "Only admins can see this page.",
}
_OUTAGE = "Your sign-in could not be checked. Reload this page in a moment."
# On every refusal, so that `doctor` can tell without signing in whether a policy gets through.
REFUSAL_POLICY = page(_TITLE, "").policy


class ConsoleSettings(Output):
    """What the page's markup holds, for a script that signs in with a token."""

    session_url: str | None
    read_only: bool


@cache
def console_page(
    session_url: str | None, csrf_cookie: str | None = None, *, read_only: bool = False
) -> Reply:
    given = {"session-url": session_url, "csrf-cookie": csrf_cookie}
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in given.items() if value)
    attributes += " read-only" * read_only
    body = f"<feedback-console{attributes}></feedback-console>{_NO_SCRIPT}"
    return _reply(200, page(_TITLE, body, bundle(), may_call_api=True))


def refusal_page(error: FeedbackError, request: Request, *, takes_tokens: bool = False) -> Reply:
    if "text/html" not in request.headers.get("accept", ""):
        return Reply.of_error(error, request)._replace(security_policy=REFUSAL_POLICY)
    if takes_tokens and error.status == 401:
        return _token_page()
    body = f"<main><h1>{_TITLE}</h1><p>{_WHY_REFUSED.get(error.status, _OUTAGE)}</p></main>"
    return _reply(error.status, page(_TITLE, body))


@cache
def _token_page() -> Reply:
    """A browser sends no bearer token by itself. This asks for one, and holds no setting."""
    body = f"<feedback-sign-in></feedback-sign-in>{_NO_SCRIPT}"
    return _reply(401, page(_TITLE, body, bundle(), may_call_api=True))


def _reply(status: int, shown: Page) -> Reply:
    return Reply(
        status, shown.html.encode(), "text/html; charset=utf-8", security_policy=shown.policy
    )
