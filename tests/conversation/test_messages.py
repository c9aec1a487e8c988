import gzip
import json
import threading

import pytest

from tests.support.client import Client
from tests.support.host import MESSAGES, SESSION
from tests.support.wire import ALWAYS, first, unreachable

JSON = {"content-type": "application/json"}
STALE = {"value": 1, "updatedAt": "2026-01-01T00:00:00+00:00"}


def message(index, **extra):
    return {"id": f"msg-s-1-{index}", "role": "assistant", "content": [{"text": "é😀"}], **extra}


def test_thumbs_land_by_id_and_all_else_is_unchanged(api, host, session):
    rest = {"nextToken": "Mg==", "newKey": [1.10, 10**25, None]}
    listed = [message(0), message(7, metadata={"cost": 0.1}), message(8), {"id": None}]
    host.answers[MESSAGES] = {"messages": listed, **rest}
    up, down = api.put(1, message=0).json, api.put(-1, message=7, reason="wrong").json

    reply = api.messages()

    assert reply.headers["x-response-feedback-thumbs"] == "included"
    assert reply.json == {
        "messages": [
            message(0, metadata={"feedback": up}),
            message(7, metadata={"cost": 0.1, "feedback": down}),
            *listed[2:],
        ],
        **rest,
    }


def test_a_withdrawn_thumb_is_gone_though_the_host_still_merges_it(api, host, session):
    merged = [
        message(1, metadata={"feedback": STALE}),
        message(3, metadata={"feedback": STALE, "cost": 1}),
    ]
    host.answers[MESSAGES] = {"messages": merged}
    assert api.messages().json == {"messages": [message(1), message(3, metadata={"cost": 1})]}


def test_only_the_credential_and_known_parameters_are_forwarded(api, host):
    query = {"limit": "2", "next_token": "Mg==", "debug": "1"}
    api.messages(query_string=query, headers={"x-private": "1", "authorization": "Basic abc"})

    (asked,) = host.asked(MESSAGES)
    assert asked.args == {"limit": "2", "next_token": "Mg=="}
    assert asked.headers["cookie"] == "__Host-bff_session=user-1"
    assert not asked.headers.keys() & {"x-private", "authorization", "x-csrf-token"}


def test_the_hosts_status_passes_through(api, host, subtests):
    for status in [401, 403, 404, 422, 500]:
        with subtests.test(f"{status!r:.60}"):
            host.answers[MESSAGES] = {"detail": "from the host"}, status
            reply = api.messages()
            assert (reply.status_code, reply.json) == (status, {"detail": "from the host"})


@pytest.mark.parametrize("trouble", ["table", "no table", "identity", "slow table", "switched off"])
def test_the_hosts_answer_arrives_as_it_came_when_we_cannot_help(
    host, wire, metrics, monkeypatch, trouble
):
    body = json.dumps({"messages": [message(1, metadata={"feedback": STALE})]}, indent=3)
    host.answers[MESSAGES] = body, JSON
    released = threading.Event()
    if trouble == "table":
        wire.inject(unreachable, times=ALWAYS)
    if trouble == "identity":
        host.answers[SESSION] = {"detail": "down"}, 500
    if trouble == "slow table":
        monkeypatch.setattr("response_feedback.conversation.service.THUMBS_SECONDS", 0.2)
        wire.inject(first(released.wait))
    settings = {
        "no table": {"DYNAMODB_SESSIONS_METADATA_TABLE_NAME": ""},
        "switched off": {"RESPONSE_FEEDBACK_ENABLED": "false"},
    }

    reply = Client(**settings.get(trouble, {})).messages()
    released.set()

    assert (reply.status_code, reply.text) == (200, body)
    assert reply.headers["x-response-feedback-thumbs"] == "missing"
    assert len(metrics("DegradedReads")) == (trouble != "switched off")


def test_the_one_table_call_overlaps_the_hosts(api, host, wire):
    both = threading.Barrier(2, timeout=10)
    wire.inject(first(both.wait))
    host.answers[MESSAGES] = lambda: {"messages": [], "met": both.wait() in (0, 1)}
    assert api.messages().json["met"]
    assert wire.operations() == ["Query"]


ENCODINGS = [("gzip, br", True), ("GZIP;q=0.5", True), ("gzip;q=0", False), ("", False)]


def test_large_replies_are_gzipped_for_clients_that_accept_it(api, host, subtests):
    for accepted, zipped in ENCODINGS:
        with subtests.test(f"{accepted!r:.60}"):
            answer = {"messages": [message(index) for index in range(200)]}
            host.answers[MESSAGES] = (
                gzip.compress(json.dumps(answer).encode()),
                {"content-encoding": "gzip"},
            )

            reply = api.messages(headers={"accept-encoding": accepted})

            assert reply.content_encoding == ("gzip" if zipped else None)
            assert json.loads(gzip.decompress(reply.data) if zipped else reply.data) == answer


def test_a_conversation_over_6_mb_is_delivered_if_it_compresses(api, host):
    host.answers[MESSAGES] = {"messages": [message(1, text="many words " * 800_000)]}
    reply = api.messages(headers={"accept-encoding": "gzip"})
    assert len(gzip.decompress(reply.data)) > 8_000_000
