import base64
import hashlib
import re

from response_feedback.pages.scripts import bundle
from tests.support.client import Client
from tests.support.host import PERMISSIONS

IN_A_BROWSER = {"accept": "text/html,application/xhtml+xml"}


def test_the_policy_allows_the_pages_own_script_and_style_and_nothing_else(api, wire):
    reply = api.console()

    def hash_of(tag):
        (source,) = re.findall(f"<{tag}[^>]*>(.*?)</{tag}>", reply.text, re.DOTALL)
        return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

    policy = dict(one.split(" ", 1) for one in reply.headers["content-security-policy"].split("; "))
    assert (reply.status_code, reply.content_type) == (200, "text/html; charset=utf-8")
    assert policy == {
        **dict.fromkeys(["default-src", "base-uri", "form-action", "frame-ancestors"], "'none'"),
        "script-src": hash_of("script"),
        "style-src": hash_of("style"),
        "connect-src": "'self'",
        "img-src": "data:",
        "require-trusted-types-for": "'script'",
    }
    assert wire.calls == []


def test_a_browser_that_is_refused_gets_a_sentence_and_no_script(api, host):
    replies = [api.console(user=user, headers=IN_A_BROWSER) for user in (None, "user-1")]
    host.answers[PERMISSIONS] = {}, 500
    replies.append(api.console(headers=IN_A_BROWSER))

    assert [(one.status_code, re.findall("<p>(.*?)[,.]", one.text)) for one in replies] == [
        (401, ["Sign in to the chat app first"]),
        (403, ["Only admins can see this page"]),
        (503, ["Your sign-in could not be checked"]),
    ]
    assert not any("<script" in one.text for one in replies)
    assert api.console(user=None).json == {"detail": "No active session."}


def test_the_session_url_reaches_the_page_as_text(host):
    page = Client(SESSION_URL_TEMPLATE=' /s/{sessionId}?a="<b>"&m={messageId} ').console().text
    assert 'session-url="/s/{sessionId}?a=&quot;&lt;b&gt;&quot;&amp;m={messageId}"' in page


def test_the_bundle_cannot_end_the_script_element_that_holds_it():
    assert not re.findall(r"</script|<!--", bundle(), re.IGNORECASE)


def test_the_page_says_who_may_only_read_and_no_cache_may_keep_it(api, host):
    users = ("reader", "admin", "reader")
    pages = [api.console(user=user) for user in users]
    assert [" read-only></feedback-console>" in page.text for page in pages] == [True, False, True]
    assert {page.headers["cache-control"] for page in pages} == {"no-store"}
    assert len(host.seen) == len(users)
