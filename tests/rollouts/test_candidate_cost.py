"""What the recent tokens would cost on another model. The prices here are the list's for NOW."""

import sys

import pytest

from response_feedback.analysis.question import Asked
from response_feedback.errors import InvalidInput
from response_feedback.recorder import Recorder
from response_feedback.rollouts.candidate_cost import COLUMNS_FOR_A_PRICE, Tokens, candidate_cost
from response_feedback.rollouts.history import LOOKS_BACK
from response_feedback.rollouts.list_prices import list_price_of
from response_feedback.rollouts.terms import question_on
from tests.support.answers import DEPLOYMENT, NOW, given, share
from tests.support.relation import engine_with, loaded_at
from tests.support.rollouts import started

PLAN = "/admin/feedback/rollouts/new/plan"
USUAL = {"input_tokens": 2000, "output_tokens": 500}  # On gpt-4o-mini, these cost $0.0006.
HAIKU_ON_BEDROCK = "us.anthropic.claude-haiku-4-5-20251001-v1:0"


def cost_of(answers, model="gpt-4o-mini", **terms):
    question = question_on(started(**terms).terms, NOW - LOOKS_BACK, DEPLOYMENT)
    question = question.model_copy(update={"more_columns": COLUMNS_FOR_A_PRICE})
    with engine_with(answers) as engine:
        return candidate_cost(list_price_of(model, NOW), question, loaded_at(NOW, engine, question))


def test_both_figures_are_of_the_last_weeks_answers_whose_tokens_and_cost_are_known():
    cost = cost_of(
        [
            *given("a", 100, days=range(1, 8), **USUAL),
            *given("a", 500, days=[20], input_tokens=9, output_tokens=9),
            *given("a", 2, cost_usd=9),
            *given("a", 3, input_tokens=10**5, output_tokens=10**5, cost_usd=None),
            *given("a", 4, input_tokens=10**5, cost_usd=9),
            *given("a", 1, input_tokens=0, output_tokens=0, cost_usd=9),
        ]
    )
    assert (cost.n, cost.left_out) == (700, 10)
    assert cost.sentence == (
        "On gpt-4o-mini, at list prices, its recent tokens would cost $0.000600 an answer, against "
        "the $0.0500 that those answers did cost. They would cost $1.80 a month at today's "
        "traffic, against $150. That is from 700 answers over 7 days. It leaves out 10 answers "
        "whose tokens or cost are not tracked. Another model will write more or less, and counts "
        "tokens differently, so only a rollout can tell what it saves."
    )


def test_a_few_hours_give_no_monthly_figure_and_two_days_are_not_taken_for_seven():
    hours = cost_of(given("a", 10, days=[0.2], **USUAL))
    assert (hours.actual.per_answer_usd, hours.actual.per_month_usd) == (0.05, None)
    assert "Less than a day of answers is too little" in hours.sentence
    assert cost_of(given("a", 10, days=[1, 2], **USUAL)).actual.per_month_usd == 15


def test_cached_tokens_have_their_own_prices_or_else_that_of_other_input():
    answers = given("a", 3, cache_read_tokens=10_000, cache_write_tokens=4000, **USUAL)
    haiku, mini = (cost_of(answers, model) for model in ("claude-haiku-4-5", "gpt-4o-mini"))
    assert haiku.at_list_prices.per_answer_usd == pytest.approx(0.002 + 0.001 + 0.005 + 0.0025)
    assert mini.at_list_prices.per_answer_usd == pytest.approx(0.0006 + 0.00075 + 0.0006)
    assert "to come from a cache" in haiku.sentence


def test_a_price_that_depends_on_a_calls_length_goes_by_each_answers_own():
    answers = [
        *given("a", 3, input_tokens=200_000, output_tokens=0, calls=share(0.5, 1, 4)),
        *given("a", 1, input_tokens=100_000, cache_read_tokens=200_000, output_tokens=0),
        *given("a", 2, input_tokens=300_000, output_tokens=0, calls=3, cost_usd=9),
    ]
    cost = cost_of(answers, "gemini-2.5-pro")
    assert (cost.n, cost.left_out, cost.actual.per_answer_usd) == (4, 2, 0.05)
    assert cost.at_list_prices.per_answer_usd == pytest.approx((3 * 0.25 + 0.25 + 0.05) / 4)
    assert "2 answers whose calls add up to over 200,000 tokens" in cost.sentence
    assert cost_of(answers).n == 6


def test_filters_and_a_followed_control_choose_the_answers():
    answers = [*given("a", 4, agent=share(0.25, "x", "y"), **USUAL), *given("b", 9, **USUAL)]
    assert cost_of(answers, agent="X").n == 1
    assert cost_of(answers, dimension="model", control="A", candidate="b").n == 4


def test_a_sample_stands_for_all_answers(monkeypatch):
    monkeypatch.setattr(Asked, "sample_size", 400)
    cost = cost_of(given("a", 2000, **USUAL))
    assert (cost.n, cost.actual.per_month_usd) == (400, 3000)
    assert "in a sample of 20.0%" in cost.sentence


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        (given("a", 5, days=[9], **USUAL), "No answer from the last 7 days was found."),
        (given("a", 5), "5 answers whose tokens or cost are not tracked."),
    ],
)
def test_no_recent_tokens_are_never_zero_dollars(answers, cause):
    cost = cost_of(answers)
    assert (cost.n, cost.actual, cost.at_list_prices) == (0, None, None)
    assert (cost.sentence.endswith(cause), "$" in cost.sentence) == (True, False)


@pytest.mark.parametrize(
    ("typed", "usd_a_million"),
    [
        *((one, 0.15) for one in ("GPT-4o mini", "OpenAI/gpt-4o-mini", "openai:gpt-4o-mini")),
        ("litellm_proxy/gpt-4o-mini-2024-07-18", 0.15),
        ("Claude Haiku 4.5", 1),
        (f"bedrock/converse/{HAIKU_ON_BEDROCK}", 1.1),
        (f"arn:aws:bedrock:us-east-1:123456789012:inference-profile/{HAIKU_ON_BEDROCK}", 1.1),
        ("groq:llama-3.3-70b-versatile", 0.59),
    ],
)
def test_models_as_people_type_them(typed, usd_a_million):
    usd = list_price_of(typed, NOW).usd_for(Tokens(1000, 0, 0, 0))
    assert 1000 * usd == pytest.approx(usd_a_million)


@pytest.mark.parametrize(
    "typed", ["haiku", "gemini-2.5-pro-lite", "gpt-oss-120b", "text-embedding-3-small", "/", "a:"]
)
def test_a_model_whose_price_would_be_a_guess_is_refused(typed):
    with pytest.raises(InvalidInput, match="candidateModel: the price list has no such model"):
        list_price_of(typed, NOW)


def test_the_route_and_the_command_say_it_on_a_teams_first_day(api, table, rollout):
    usage = {"prompt_tokens": 2000, "completion_tokens": 500}
    recorder = Recorder(table.resource.name, strict=True)
    with recorder.answer(user_id="u", session_id="s", message_id=1) as answer:
        answer.add({"model": "gpt-4o", "usage": usage})

    plan = api.call("GET", f"{PLAN}?candidateModel=+GPT-4o-mini", user="admin").json

    cost = plan["candidateCost"]
    assert (cost["n"], cost["actual"], cost["atListPrices"]) == (
        1,
        {"perAnswerUsd": 0.01, "perMonthUsd": None},
        {"perAnswerUsd": 0.0006, "perMonthUsd": None},
    )
    assert plan["sentence"].endswith(cost["sentence"])
    said = rollout("plan", "--candidate-model", "gpt-4o-mini").out
    assert cost["sentence"] in " ".join(said.split())


def test_a_hosts_answers_that_cannot_be_read_are_said_to_be_so(api, table):
    table.add_rated("a", up=1, cost=0.5, tokenUsage={"inputTokens": 9, "outputTokens": 9})
    cost = api.call("GET", f"{PLAN}?candidateModel=gpt-4o", user="admin").json["candidateCost"]
    assert (cost["n"], cost["atListPrices"]) == (0, None)
    assert "could not be read" in cost["sentence"]


def test_an_unknown_model_is_not_repeated_and_only_a_plan_takes_one(api, wire, logs):
    unknown = api.call("GET", f"{PLAN}?candidateModel=PRIVATE words", user="admin")
    assert (unknown.status_code, wire.calls) == (422, [])
    assert "private" not in f"{unknown.text} {logs()}".lower()
    body = {"candidateModel": "gpt-4o"}
    assert (
        api.call("POST", "/admin/feedback/rollouts/a", user="admin", json=body).status_code == 422
    )


def test_nothing_else_needs_the_price_list(api, monkeypatch):
    monkeypatch.setitem(sys.modules, list_price_of.__module__, None)
    assert api.call("GET", PLAN, user="admin").json["candidateCost"] is None
    assert api.call("POST", "/admin/feedback/rollouts/a", user="admin", json={}).status_code == 200
