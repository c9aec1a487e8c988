"""What `add` reads from each provider's response, and the dollars that an admin then sees."""

import copy
import re
from datetime import UTC, datetime
from decimal import Decimal
from itertools import product
from operator import itemgetter
from types import SimpleNamespace

import pytest
from anthropic.types import Message
from google.genai.types import GenerateContentResponse
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseCompletedEvent

from response_feedback.recorder import InvalidInput, Price, Recorder
from response_feedback.recording.writing.shutdown import drain
from tests.recording.conftest import MESSAGE
from tests.support.responses import (
    HAIKU,
    SONNET,
    WORDS,
    Explodes,
    anthropic,
    converse,
    gemini,
    openai_chat,
    openai_response,
)
from tests.support.rows import ago

TOKENS = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens", "reasoningTokens")
NOVA = "us.amazon.nova-lite-v1:0"
CACHED = {"cache_read_input_tokens": 2000, "cache_creation_input_tokens": 400}
# The SDK's class, a response, its counts as in TOKENS, and its price in millionths of a dollar.
PROVIDERS = {
    "Anthropic": (
        Message,
        anthropic(**CACHED),
        (1000, 2000, 400, 100, None),
        1000 * 3 + 2000 * 0.3 + 400 * 3.75 + 100 * 15,
    ),
    "OpenAI's chat": (
        ChatCompletion,
        openai_chat(prompt_tokens_details={"cached_tokens": 600}),
        (400, 600, None, 100, None),
        400 * 2.5 + 600 * 1.25 + 100 * 10,
    ),
    "OpenAI's responses": (
        Response,
        openai_response(),
        (400, 600, 0, 500, 400),
        400 * 1.25 + 600 * 0.125 + 500 * 10,
    ),
    "Gemini": (
        GenerateContentResponse,
        gemini(),
        (400, 600, None, 500, 400),
        400 * 0.3 + 600 * 0.03 + 500 * 2.5,
    ),
}
FORMS = {
    "as its API sends it": lambda _, sent: sent,
    "as its SDK's object": lambda kind, sent: kind.model_validate(sent),
    "as that object's dict": lambda kind, sent: kind.model_validate(sent).model_dump(),
}


@pytest.fixture
def add(block):
    def in_one_answer(*responses, **about):
        with block() as answer:
            for response in responses:
                answer.add(response, **about)

    return in_one_answer


def test_cached_and_reasoning_tokens_are_kept_and_priced_as_billed(
    block, token_api, table, warnings
):
    expected = {}
    for (provider, case), (form, given) in product(PROVIDERS.items(), FORMS.items()):
        kind, sent, tokens, millionths = case
        message = re.sub(r"\W+", "-", f"{provider} {form}")
        response = given(kind, sent)
        untouched = copy.deepcopy(response)
        with block(message_id=message) as answer:
            answer.add(response)
        assert (response, token_api.put(message=message).status_code) == (untouched, 200)
        expected[message] = (*tokens, round(millionths / 1e6, 10), True)

    drain()
    shown = itemgetter(*TOKENS, "costUsd", "listPriced")
    assert {one["messageId"]: shown(one) for one in token_api.answers().json["thumbs"]} == expected
    assert warnings() == []
    assert "PRIVATE" not in str(table.rows())


LAST_CHUNK = openai_chat() | {"object": "chat.completion.chunk", "choices": []}
LAST_EVENT = {"type": "response.completed", "sequence_number": 9, "response": openai_response()}
BY_LITELLM = openai_chat(
    f"anthropic/{SONNET}",
    **{"prompt_tokens": 3400, "total_tokens": 3500} | CACHED,
    prompt_tokens_details={"cached_tokens": 2000},
)


@pytest.mark.parametrize(
    ("response", "about", "usd"),
    [
        pytest.param(converse(), {"model_id": NOVA}, 0.000084, id="Converse"),
        pytest.param({"metadata": converse()}, {"model_id": NOVA}, 0.000084, id="its stream's end"),
        pytest.param(ChatCompletionChunk.model_validate(LAST_CHUNK), {}, 0.0035, id="a last chunk"),
        pytest.param(
            ResponseCompletedEvent.model_validate(LAST_EVENT), {}, 0.005575, id="an event"
        ),
        pytest.param(BY_LITELLM, {}, 0.0066, id="LiteLLM"),
        pytest.param(BY_LITELLM, {"provider": "litellm"}, 0.0066, id="LiteLLM, named"),
        pytest.param(
            openai_chat(f"bedrock/converse/{NOVA}"), {}, 0.000084, id="LiteLLM to Bedrock"
        ),
        pytest.param(openai_chat(f"converse/{NOVA}"), {}, 0.000084, id="as LiteLLM answers"),
        pytest.param(openai_chat("llama-3.3-70b-versatile"), {"provider": "Groq"}, 0.000669),
        pytest.param(
            SimpleNamespace(model=SONNET, usage=SimpleNamespace(**anthropic()["usage"])), {}, 0.0045
        ),
    ],
)
def test_streams_and_gateways_are_priced(add, recorded, response, about, usd):
    add(response, **about)
    assert recorded("cost_usd") == usd


BYOK = {"is_byok": True, "cost_details": {"upstream_inference_cost": 0.5}}


@pytest.mark.parametrize(
    ("usage", "cost_usd", "usd"),
    [
        ({"cost": 0.25}, Decimal("0.75"), 0.75),
        ({"cost": 0.25}, 0, 0),
        ({"cost": 0.25}, None, 0.25),
        ({"cost": 0.25} | BYOK, None, 0.75),
        ({}, None, 0.0012),
    ],
)
def test_cost_usd_wins_then_the_gateways_bill_then_the_apps_own_price(
    table, recorded, usage, cost_usd, usd
):
    recorder = Recorder(table.resource.name, prices={"GPT-4o": Price(input=1, output=2)})
    with recorder.answer(**MESSAGE) as answer:
        answer.add(openai_chat(**usage), cost_usd=cost_usd)
    assert recorded("cost_usd", "list_priced") == (usd, False)


@pytest.mark.parametrize(("more", "usd"), [({}, 0.0036), ({"cache_read": 0.5}, 0.0026)])
def test_cached_tokens_with_no_price_of_their_own_cost_as_input_does(table, recorded, more, usd):
    recorder = Recorder(table.resource.name, prices={"ours": {"input": 1, "output": 2} | more})
    with recorder.answer(**MESSAGE) as answer:
        answer.add(anthropic("ours", **CACHED))
    assert recorded("cost_usd") == usd


def test_a_call_is_priced_at_its_date(block, table):
    """OpenAI cut the price of o3 by four fifths on 10 June 2025."""
    for day in (9, 11):
        with block(message_id=day, answered_at=datetime(2025, 6, day, tzinfo=UTC)) as answer:
            answer.add(openai_chat("o3"))
    assert {row["messageId"]: row["cost"] for row in table.rows("C#")} == {
        9: Decimal("0.014"),
        11: Decimal("0.0028"),
    }


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (anthropic("our-own-model"), "our-own-model is not tracked: no price is known"),
        (openai_chat("gpt-oss-120b"), "Give provider"),
        (converse(), "Give model_id"),
        (anthropic() | {"usage": {}}, "lacks the input count or the output count"),
        (anthropic() | {"usage": {"output_tokens": 9}}, "lacks"),
        (openai_chat(completion_tokens=None), "lacks"),
        (LAST_CHUNK | {"usage": None}, "lacks"),
        (anthropic(iterations=[{"type": "compaction"}]), "leave out some steps"),
    ],
)
def test_a_call_with_no_price_makes_the_answer_unknown_and_warns_once(
    add, recorded, warnings, response, cause
):
    add(anthropic(), response, response)
    assert recorded("cost_usd", "calls") == (None, 3)
    assert [cause in warning for warning in warnings()] == [True]


@pytest.mark.parametrize(
    "response",
    [
        *(None, WORDS, iter([WORDS]), {"text": WORDS}, {"usage": WORDS}, Explodes()),
        *(anthropic(wrote=count) for count in (WORDS, -5, 1.5, 10**400, float("nan"))),
        openai_chat(prompt_tokens_details={"cached_tokens": 5000}),
        anthropic(model=WORDS),
    ],
    ids=lambda _: "",
)
def test_an_unreadable_call_makes_the_answer_unknown_and_is_not_quoted(
    add, recorded, table, warnings, response
):
    add(anthropic(), response)
    assert recorded("cost_usd", "calls", "model") == (None, 2, SONNET)
    assert warnings()
    assert "PRIVATE" not in str([warnings(), table.rows()])


def test_the_model_is_the_one_that_wrote_the_most(add, recorded):
    thinks_about_a_title = openai_response()  # 500 tokens, of which 400 are reasoning.
    add(anthropic(HAIKU, wrote=5), anthropic(wrote=300), thinks_about_a_title)
    assert recorded("model") == SONNET


def test_a_report_says_when_dollars_are_list_prices(add, block, facts, token_api):
    with block(message_id=1) as answer:
        answer.add(anthropic(), cost_usd=1)
    token_api.put(message=1)
    assert token_api.fleet().json.get("priceNote") is None
    add(anthropic())
    token_api.put()
    assert "list prices" in token_api.fleet().json["priceNote"]


def test_so_do_the_commands_even_if_only_an_unrated_answer_is_list_priced(block, command, tmp_path):
    with block(answered_at=ago(days=1)) as answer:
        answer.add(anthropic())
    command("snapshot", "--to", tmp_path)
    rollout = "--dimension=model", f"--control={SONNET}", f"--candidate={HAIKU}"
    decide = "decide", *rollout, f"--from={ago(days=3):%F}"
    for line in (["report"], ["report", "--markdown"], decide):
        assert "list prices" in command(*line).out
        assert "list prices" in command(*line, f"--snapshot={tmp_path}").out


def test_a_bad_price_of_the_apps_own_is_refused_at_start(table):
    with pytest.raises(InvalidInput, match="output"):
        Recorder(table.resource.name, prices={"ours": {"input": 1}})
