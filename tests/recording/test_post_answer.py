"""An app in another language sends its answers as JSON."""

import pytest

from response_feedback_cli.local.gateway import gateway
from tests.support.client import Client
from tests.support.responses import SONNET, WORDS, anthropic, converse, gemini
from tests.support.tokens import TokenClient
from tests.support.wire import denied

CALL = {"provider": "anthropic", "model": SONNET, "usage": anthropic()["usage"]}


def test_it_prices_each_providers_usage_and_keeps_only_the_counts(token_api, facts, table, logs):
    stray = {"note": WORDS, WORDS: 7}
    calls = [
        CALL | {"usage": CALL["usage"] | stray},
        {"model": "gemini-2.5-flash", "usage": gemini()["usageMetadata"]},
        {"provider": "aws", "model": "us.amazon.nova-lite-v1:0", "usage": converse()["usage"]},
        {"model": "ours", "costUsd": 1},
    ]
    reply = token_api.post_answer(calls=calls, agentId="Research Agent", toolCalls=2, toolErrors=1)
    assert reply.json == {"costUsd": 1.005972}
    assert facts("costUsd", "calls", "agent", "outcome", "toolErrors") == (
        *(1.005972, 4, "Research Agent", "completed", 1),
    )
    assert "PRIVATE" not in str([table.rows(), logs()])


@pytest.mark.parametrize("usage", [{}, None, {"input_tokens": WORDS, "output_tokens": 1}])
def test_a_call_that_cannot_be_counted_makes_the_cost_unknown(token_api, usage):
    assert token_api.post_answer(calls=[CALL, CALL | {"usage": usage}]).json == {"costUsd": None}


def test_the_same_request_again_is_the_same_answer_and_another_is_a_regeneration(token_api, wire):
    wire.inject(denied, "UpdateItem", "S#")
    statuses = [token_api.post_answer(calls=[CALL]).status_code for _ in range(3)]
    assert statuses == [503, 200, 200]
    assert token_api.profile().json["feedback"]["sessionCostUsd"] == 0.0045
    token_api.post_answer(calls=[CALL], durationMs=1)
    assert token_api.profile().json["feedback"]["sessionCostUsd"] == 0.009


BAD_BODIES = [
    ({WORDS: 1}, "body: holds a key that is not allowed"),
    ({"calls": [CALL | {"content": WORDS}]}, "calls: holds a key that is not allowed"),
    ({"calls": [CALL | {"model": WORDS}]}, "model"),
    ({"calls": [CALL] * 201}, "at most 200"),
    ({"messageId": WORDS}, "messageId"),
    ({"messageId": 10**18}, "or else be text"),
    ({"part": WORDS}, "part"),
    ({"agentId": f"{WORDS} and more"}, "at most 4 words"),
    ({"codes": {WORDS: "a"}}, "codes"),
    ({"answeredAt": "2026-12-01T10:00"}, "answeredAt"),
]


def test_anything_else_is_refused_and_not_quoted(token_api, wire, logs, subtests):
    for wrong, cause in BAD_BODIES:
        with subtests.test(f"{wrong!r:.60}"):
            reply = token_api.post_answer(**wrong)
            assert (reply.status_code, wire.calls) == (422, [])
            assert cause in reply.json["detail"]
            assert "PRIVATE" not in reply.text + str(logs())


@pytest.mark.parametrize(("kilobytes", "status"), [(255, 200), (256, 413)])
def test_the_body_may_be_256_kb(token_api, kilobytes, status):
    call = CALL | {"usage": {"padding": "x" * 1024 * kilobytes}}
    assert token_api.post_answer(calls=[call]).status_code == status


def test_when_confined_a_code_that_iam_would_deny_is_named(issuer, table):
    api = TokenClient(issuer, CONFINE_ATTRIBUTES="true", FEEDBACK_DIMENSIONS="build=build")
    assert api.post_answer(codes={"build": 7}).status_code == 200
    assert "deployed dimension" in api.post_answer(codes={"other": 7}).json["detail"]


def test_the_function_refuses_what_iam_has_not_allowed(token_api, monkeypatch, wire):
    monkeypatch.setattr("response_feedback_cli.local.events._SIGNED_BY_ANYONE", {"jwt": {}})
    assert (token_api.post_answer().status_code, wire.calls) == (403, [])


def test_the_local_gateway_serves_it_only_when_asked_and_only_with_tokens(issuer, host):
    plain = Client(HOST_API_URL="", JWT_ISSUER=issuer.url, JWT_AUDIENCE="chat")
    assert plain.call("POST", "/answers", json={}).status_code == 404
    beside_the_host = gateway(allow_recording=True).test_client()
    assert beside_the_host.post("/answers", json={}).status_code == 404


def test_a_paid_tool_adds_its_fee_or_makes_the_cost_unknown(token_api):
    call = {"model": "gpt-5", "usage": {"input_tokens": 10_000, "output_tokens": 1000}}
    tools = {}, {"webSearches": 2}, {"storageSearches": 2}, {"generatedImages": 1}
    costs = [token_api.post_answer(calls=[call | used]).json["costUsd"] for used in tools]
    assert costs == [0.0225, 0.0425, 0.0275, None]
