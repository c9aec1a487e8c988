"""Putting us in the path never costs the host a page that worked."""

import base64
import random

import pytest

from tests.support.host import MESSAGES, PROFILE
from tests.support.wire import ALWAYS, answer, denied

JSON = {"content-type": "application/json"}
NOT_REWRITABLE = {
    "half an emoji": rb'"\ud83d"',
    "deep nesting": b"[" * 500 + b"]" * 500,
    "a huge number": b"1e400",
    "not a number": b"NaN",
    "not UTF-8": b'"\xff"',
    "cut short": b'"',
}
NONSENSE = [{}, [], {"Items": 7}, {"Items": [7]}, {"Items": [{"SK": {}}]}]


def page(extra=b"0"):
    """Serves as a message list and as a profile."""
    return b'{"sessionId": "s1", "messages": [{"id": "msg-s1-3"}], "extra": %s}' % extra


@pytest.fixture(params=["messages", "profile"])
def ask(request, api, host, session):
    """Asks our route, while the host gives this answer on its own."""
    api.put()

    def asking(*hosts_answer):
        host.answers = dict.fromkeys([MESSAGES, PROFILE], hosts_answer)
        return getattr(api, request.param)()

    return asking


def test_what_cannot_be_rewritten_passes_byte_for_byte(ask, subtests):
    for name, extra in NOT_REWRITABLE.items():
        with subtests.test(name):
            reply = ask(page(extra), JSON)
            assert (reply.status_code, reply.data) == (200, page(extra))


def test_the_word_infinity_in_a_message_is_only_text(ask):
    assert b'"feedback"' in ask(page(b'"Infinity"'), JSON).data


def test_the_hosts_answer_passes_when_the_table_is_no_help(ask, wire, metrics):
    for nonsense in (*NONSENSE, "denied"):
        fault = denied if nonsense == "denied" else lambda call, body=nonsense: answer(200, body)
        wire.reset()
        wire.inject(fault, "Query", times=ALWAYS)
        reply = ask(page(), JSON)
        assert (reply.status_code, reply.data) == (200, page()), nonsense
        assert metrics("DegradedReads"), nonsense


def test_the_hosts_retry_after_arrives_with_its_answer(ask):
    reply = ask(b"Slow down", 429, {"retry-after": "7", "content-type": "text/plain"})
    assert (reply.status_code, reply.data, reply.content_type) == (429, b"Slow down", "text/plain")
    assert reply.headers["retry-after"] == "7"


def test_a_page_that_passes_through_can_run_no_script(api, host):
    host.answers[MESSAGES] = "<script>alert(1)</script>", 502
    reply = api.messages()
    assert reply.status_code == 502
    assert reply.headers["content-security-policy"] == "default-src 'none'"


@pytest.mark.parametrize("megabytes", [5, 30])
def test_a_conversation_too_large_for_lambda_is_redirected_to_the_host(api, host, megabytes):
    photos = base64.b64encode(random.Random(0).randbytes(megabytes * 1_000_000))
    host.answers[MESSAGES] = page(b'"%s"' % photos), JSON | {"set-cookie": "renewed=1"}

    reply = api.messages(headers={"accept-encoding": "gzip"}, query_string={"next_token": "Mg=="})

    assert (reply.status_code, reply.data) == (307, b"")
    assert reply.location == f"{host.url}{MESSAGES}?next_token=Mg%3D%3D"
    assert reply.headers["set-cookie"] == "renewed=1"


IDS_AS_SENT_AND_MEANT = [("a%20b", "a b"), ("é", "é"), ("a%23%3F%25", "a#?%"), ("a" * 200,) * 2]


def test_an_id_that_cannot_hold_thumbs_still_gets_the_hosts_pages(api, host, wire, subtests):
    for sent, meant in IDS_AS_SENT_AND_MEANT:
        with subtests.test(f"{sent!r:.60}"):
            host.answers[MESSAGES.replace("s1", meant)] = {"messages": ["the host's"]}
            host.answers[PROFILE.replace("s1", meant)] = {"sessionId": meant}
            assert api.messages(session=sent).json == {"messages": ["the host's"]}
            assert api.profile(session=sent).json == {"sessionId": meant}
            assert wire.calls == []


@pytest.mark.parametrize("dots", ["%2E", "%2E%2E"])
def test_dots_alone_are_never_sent_to_the_host(api, host, dots):
    assert (api.messages(session=dots).status_code, host.seen) == (422, [])


def test_our_profile_alone_is_never_sent_to_a_host_that_has_its_own(api, host, session, subtests):
    for failure in [({"detail": "broken"}, 500), ("<html>", 504), ({"status": "healthy"}, 200)]:
        with subtests.test(f"{failure!r:.60}"):
            host.answers[PROFILE] = failure
            assert [api.profile(user=user).status_code for user in ("admin", "user-1")] == [
                503,
                403,
            ]


def test_a_profile_of_an_unknown_shape_passes_as_it_came(api, host, session):
    host.answers[PROFILE] = {"sessionId": "s1", "feedback": ["a", "list"]}
    assert api.profile().json == host.answers[PROFILE]
