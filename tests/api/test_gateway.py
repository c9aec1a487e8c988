import threading
from concurrent.futures import ThreadPoolExecutor

import urllib3

from response_feedback.jobs import ROUTES
from response_feedback_cli.local.server import serving
from tests.support.client import Client, signed_in
from tests.support.wire import ALWAYS, denied, first


def test_concurrent_requests_stay_apart(api, table, wire, logs):
    users = ["user-1", "user-2", "admin"] * 3
    for number, user in enumerate(users[:3]):
        table.add_session(f"s{number}", user)
    wire.inject(first(threading.Barrier(len(users), timeout=20).wait), "GetItem", times=len(users))

    def click(number):
        path = f"/sessions/s{number}/messages/{number}/feedback"
        body = {"value": 1, "retryMessageId": number}
        return urllib3.request("PUT", url + path, json=body, headers=signed_in(users[number]))

    with serving(api.app) as url, ThreadPoolExecutor(len(users)) as clients:
        replies = list(clients.map(click, range(len(users))))

    assert [reply.json()["retryMessageId"] for reply in replies[:3]] == [0, 1, 2]
    assert {(row["userId"], row["SK"]) for row in table.rows("F#")} == {
        (users[n], f"F#s{n}#{n}") for n in range(3)
    }
    assert {line["request_id"] for line in logs()} == {
        r.headers["x-request-id"] for r in replies[3:]
    }


def test_every_reply_is_marked_as_ours_and_never_cached(api, session):
    for reply in [api.route(route, user=user) for route in ROUTES for user in ("user-1", None)]:
        assert reply.headers["x-response-feedback"] == "1"
        assert reply.headers["cache-control"] == "no-store"


def test_a_failure_names_the_request_in_the_reply_and_the_log(api, wire, logs):
    wire.inject(denied, times=ALWAYS)
    reply = api.put()
    assert reply.json["requestId"] == reply.headers["x-request-id"] == logs()[0]["request_id"]


def test_thumbs_are_counted_by_value_and_reason(api, session, metrics):
    api.put(1)
    api.put(-1, reason="length")
    assert [(record["value"], record["reason"]) for record in metrics("Thumbs")] == [
        ("up", "none"),
        ("down", "length"),
    ]


def test_an_unknown_route_is_not_mistaken_for_the_kill_switch(api):
    for reply in (api.call("GET", "/nowhere"), api.call("POST", "/sessions/s1/feedback")):
        assert (reply.status_code, reply.json) == (404, {"message": "Not Found"})


def test_cors_is_off_unless_the_origin_is_listed(api):
    def allowed(client, origin):
        headers = {"origin": origin, "access-control-request-method": "PUT"}
        reply = client.call("OPTIONS", "/sessions/s1/messages/3/feedback", headers=headers)
        return reply.headers.get("access-control-allow-origin")

    listed = Client(ALLOWED_ORIGINS="https://A.example/, https://b.example")
    assert allowed(listed, "https://a.example") == "https://a.example"
    assert allowed(listed, "https://c.example") is allowed(api, "https://a.example") is None
