"""The npm package's recorder on the real Vercel AI SDK, between a stand-in model and our routes."""

import json
import os
import threading
import time
from subprocess import PIPE
from types import SimpleNamespace

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from flask import Flask, Response, request

from response_feedback_cli.local.server import serving
from tests.support.project import ROOT, run, running
from tests.support.responses import HAIKU, SONNET, WORDS, anthropic, openai_response

REGION = "eu-west-1"
# On Sonnet 4.5, with 200 tokens out, this is $0.0072.
USAGE = {"input_tokens": 1000, "cache_read_input_tokens": 4000}
TEXT = {"type": "text", "text": WORDS}
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": WORDS}}


def weather(city):
    return {"type": "tool_use", "id": f"call-{city}", "name": "weather", "input": {"city": city}}


def says(*blocks, reason="end_turn", model=SONNET, before=lambda: None, midway=list):
    """An Anthropic reply. Its stream runs `before` ahead of any text, and `midway` after some."""
    whole = anthropic(model, wrote=200, **USAGE) | {"content": blocks, "stop_reason": reason}

    def events():
        begun = whole | {"content": [], "stop_reason": None}
        yield {"type": "message_start", "message": begun}
        before()
        for index, block in enumerate(blocks):
            if block["type"] == "text":
                start, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                written = json.dumps(block["input"])
                start, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": written}
            yield {"type": "content_block_start", "index": index, "content_block": block | start}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            if cut_short_by := midway():
                yield from cut_short_by
                return
            yield {"type": "content_block_stop", "index": index}
        end = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": 200}}
        yield {"type": "message_delta", **end}
        yield {"type": "message_stop"}

    def reply():
        lines = (f"data: {json.dumps(event)}\n\n" for event in events())
        streams = request.json.get("stream")
        return Response(lines, mimetype="text/event-stream") if streams else whole

    return reply


def refuses(status):
    return lambda: (OVERLOADED, status, {"retry-after-ms": "1"})


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    bundle = tmp_path_factory.mktemp("typescript") / "ask.cjs"
    packages = os.environ | {"NODE_PATH": str(ROOT / "examples/typescript/node_modules")}
    flags = "--bundle", "--platform=node", f"--outfile={bundle}"
    esbuild = ROOT / "web/node_modules/.bin/esbuild"
    run(esbuild, "tests/recording/typescript/ask.js", *flags, env=packages)
    return bundle


def has_the_signature_that_iam_expects():
    sent = request.headers["Authorization"]
    names = sent.split("SignedHeaders=")[1].split(",")[0].split(";")
    headers = {name: request.headers[name] for name in names}
    url = f"{request.host_url[:-1]}{request.environ['RAW_URI']}"
    again = AWSRequest(request.method, url, headers, request.get_data())
    again.context["timestamp"] = headers["x-amz-date"]
    keys = (os.environ[f"AWS_{name}"] for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"))
    signer = SigV4Auth(Credentials(*keys), "execute-api", REGION)
    to_sign = signer.string_to_sign(again, signer.canonical_request(again))
    return sent.endswith(f"Signature={signer.signature(to_sign, again)}")


@pytest.fixture
def app(script, token_api):
    """`ask` runs a route once, and the model gives those replies in turn."""
    app = SimpleNamespace(replies=[], asked_for=[], sent=[], released=threading.Event())
    app.hang = lambda: app.released.wait(30) and []
    model = Flask(__name__)

    @model.post("/<_api>")
    def reply(_api):
        app.asked_for.append(request.json.get("model"))
        return app.replies.pop(0)()

    @token_api.app.before_request
    def check_as_iam_would():
        if request.user_agent.string == "node":
            app.sent.append(request.full_path + request.get_data(as_text=True))
            assert has_the_signature_that_iam_expects()

    def ask(*replies, route="chat", reader="reads"):
        app.replies = list(replies)
        done = run("node", script, route, reader, env=app.environment, timeout=60)
        app.warnings = [line for line in done.stderr.splitlines() if "response-feedback:" in line]
        assert app.sent
        assert "PRIVATE" not in str([app.sent, app.warnings])
        return done.stdout

    with serving(model) as model_url, serving(token_api.app) as api_url:
        app.ask, app.environment = ask, dict(os.environ, AWS_REGION=REGION)
        app.environment["FEEDBACK_API_URL"] = api_url
        for provider in ("ANTHROPIC", "OPENAI"):
            app.environment |= {f"{provider}_BASE_URL": model_url, f"{provider}_API_KEY": "dummy"}
        yield app
        app.released.set()


@pytest.fixture
def facts(token_api):
    """Rates the message that the reply names, or else 3, and gives those facts of it."""

    def rate_and_list(reply, *names):
        first = reply.partition("\n")[0].removeprefix("data: ")
        message = json.loads(first).get("messageId", 3) if first.startswith("{") else 3
        assert token_api.put(message=message).status_code == 200
        (thumb,) = token_api.answers().json["thumbs"]
        return tuple(thumb[name] for name in names)

    return rate_and_list


@pytest.fixture
def rollout(command, token_api):
    def after(*actions):
        for action in actions:
            command("rollout", action, "cheaper-model")
        # The client gives control if the route's first request is slow, as on a busy machine.
        path = "/rollouts/cheaper-model/arm?userId=user-1"
        assert any(token_api.call("GET", path, user=None).json["mark"] for _ in range(20))

    return after


def test_the_example_records_an_answer_before_its_reply_ends(app, facts):
    def pause():
        time.sleep(0.3)

    reply = app.ask(says(TEXT, before=pause, midway=pause))

    assert (WORDS in reply, app.warnings) == (True, [])
    assert facts(reply, "costUsd", "model", "outcome", "ending", "failedCalls", "toolCalls") == (
        *(0.0072, SONNET, "completed", "complete", 0, None),
    )
    first_token_ms, duration_ms = facts(reply, "firstTokenMs", "durationMs")
    assert 300 <= first_token_ms < duration_ms


@pytest.mark.parametrize(
    ("given", "ending"),
    [
        (says(TEXT, reason="max_tokens"), "truncated"),
        (says(), "empty"),
        (says(TEXT, reason="a_new_reason"), None),
    ],
)
def test_it_records_the_ending(app, facts, given, ending):
    assert facts(app.ask(given), "outcome", "ending") == ("completed", ending)


@pytest.mark.parametrize("route", ["chat", "generated", "agent", "withoutStream"])
def test_steps_add_up_and_each_tool_call_and_retry_counts_once(app, facts, route):
    tools = says(weather("Oslo"), weather("PRIVATE"), reason="tool_use")
    reply = app.ask(tools, refuses(529), says(TEXT), route=route)
    assert facts(
        reply, "costUsd", "toolCalls", "toolErrors", "failedCalls", "outcome", "ending"
    ) == (*(0.0144, 2, 1, 1, "completed", "complete"),)


@pytest.mark.parametrize(
    ("route", "failure"),
    [
        ("chat", refuses(400)),
        ("chat", says(TEXT, midway=lambda: [OVERLOADED])),
        ("chat", says(TEXT, midway=lambda: [{"type": "ping"}])),
        ("generated", refuses(400)),
        ("withoutStream", refuses(400)),
    ],
    ids=["refused", "midway", "cut off", "thrown", "without stream"],
)
def test_a_models_error_is_an_error_of_that_model_and_is_not_free(app, facts, route, failure):
    reply = app.ask(failure, route=route)
    outcome, model, *others = facts(reply, "outcome", "model", "costUsd", "ending", "failedCalls")
    assert (outcome, SONNET.startswith(model), others) == ("error", True, [None, None, 1])


def test_the_sdks_timeout_is_an_error_and_not_the_users_choice(app, facts):
    reply = app.ask(says(TEXT, midway=app.hang), route="timed")
    assert facts(reply, "outcome", "costUsd") == ("error", None)


def test_a_title_that_times_out_does_not_fail_the_answer(app, facts):
    reply = app.ask(says(TEXT), app.hang, route="titled")
    assert facts(reply, "outcome", "ending", "model") == ("completed", "complete", SONNET)


@pytest.mark.parametrize("reader", ["aborts", "disconnects"])
def test_a_client_that_leaves_stops_the_answer_and_its_cost_is_unknown(app, facts, reader):
    tool = says(weather("Oslo"), reason="tool_use")
    reply = app.ask(tool, says(TEXT, midway=app.hang), reader=reader)
    assert facts(reply, "outcome", "costUsd", "failedCalls") == ("stopped", None, 0)


def test_a_model_that_goes_on_after_the_client_has_left_is_still_priced(app, facts):
    reply = app.ask(says(TEXT, midway=lambda: time.sleep(0.5)), reader="cancels")
    assert facts(reply, "outcome", "costUsd") == ("stopped", 0.0072)


def test_the_apps_own_error_is_recorded_and_thrown_on(app, table):
    assert app.ask(reader="sendsNonsense") == "threw TypeError"
    assert [row["outcome"] for row in table.rows() if row["SK"].startswith("C#")] == ["error"]


def test_the_rollouts_arm_picks_the_model_and_marks_the_answer(app, facts, rollout, table):
    rollout("start", "keep")
    reply = app.ask(says(TEXT, model=HAIKU))
    assert app.asked_for == ["claude-haiku-4-5"]
    assert facts(reply, "costUsd", "rollouts") == (0.0024, {"cheaper-model": "1.2.kept"})
    (row,) = table.rows("C#")
    assert row["modelInfo"]["recorded"]["labels"] == {"cheaper-model": "claude-haiku-4-5"}


def test_a_value_that_could_be_text_has_no_label(app, rollout, table):
    rollout("start", "keep")
    assert (app.ask(route="prompted"), app.warnings) == ("PRIVATE short", [])
    (row,) = table.rows("C#")
    assert row["modelInfo"]["recorded"]["labels"] == {"cheaper-model": "(none)"}


def test_an_answer_whose_process_dies_is_interrupted_on_its_side(
    app, facts, rollout, script, table, clock
):
    rollout("start")
    app.replies = [says(TEXT, midway=app.hang)]
    with running("node", script, "chat", env=app.environment, stdout=PIPE) as server:
        reply = server.stdout.readline()
        while len(table.rows()) < 2 and server.poll() is None:
            time.sleep(0.05)
    clock.shift(16 * 60)
    outcome, marks = facts(reply, "outcome", "rollouts")
    assert (outcome, list(marks)) == ("interrupted", ["cheaper-model"])


def test_a_model_behind_vercels_gateway_has_its_makers_price(app, facts):
    usage = {"inputTokens": {"total": 5000, "cacheRead": 4000}, "outputTokens": {"total": 200}}
    response = {"content": [TEXT], "finishReason": {"unified": "stop"}, "usage": usage}
    reply = app.ask(lambda: response, route="throughGateway")
    assert facts(reply, "costUsd", "ending") == (0.0072, "complete")


def test_openais_tier_and_searches_are_priced_and_opening_a_page_is_free(app, facts):
    actions = [{"type": "search", "query": WORDS}] * 2 + [{"type": "open_page", "url": "PRIVATE"}]
    output = [
        {"type": "web_search_call", "id": f"ws-{number}", "status": "completed", "action": action}
        for number, action in enumerate(actions)
    ]
    usage = {"input_tokens": 10_000, "output_tokens": 1000}
    response = openai_response() | {"output": output, "usage": usage, "service_tier": "flex"}
    reply = app.ask(lambda: response, route="searching")
    assert facts(reply, "costUsd", "ending") == (0.03125, "empty")


@pytest.mark.parametrize(
    ("route", "expected"),
    [
        ("cached", ("completed", "complete", 0, None)),
        ("sorry", ("error", None, None, None)),
        ("byHand", ("completed", "truncated", 0.01125, 1)),
    ],
)
def test_an_app_can_say_for_itself_what_happened(app, facts, route, expected):
    assert facts(app.ask(route=route), "outcome", "ending", "costUsd", "toolErrors") == expected


def test_a_bad_value_is_named_and_does_not_cost_the_rest_of_the_answer(app, facts):
    reply = app.ask(says(TEXT), route="badCodes")
    assert facts(reply, "agent", "appVersion", "costUsd") == (None, "2", 0.0072)
    assert "An answer's agentId is not recorded (422 agentId: must be" in app.warnings[0]


def test_a_judges_score_is_stored_and_its_call_is_not_the_answers(app, facts):
    began, took = time.monotonic(), []

    def slow_judge():
        """It takes longer than all that came before it."""
        took.append(time.monotonic() - began)
        time.sleep(took[0])
        return says(TEXT)()

    reply = app.ask(
        says(weather("Oslo"), reason="tool_use"), says(TEXT), slow_judge, route="judged"
    )

    assert (app.replies, app.warnings) == ([], [])
    assert facts(reply, "costUsd", "answerScores") == (0.0144, {"helpful@v2": 1})
    assert facts(reply, "durationMs") < (1000 * took[0],)
