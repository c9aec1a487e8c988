import pytest

from response_feedback.answers.model_ids import base_model
from tests.support.calls import call, turns_of

NOVA = "amazon.nova-lite-v1:0"


@pytest.mark.parametrize("gateway", ["", "bedrock/", "bedrock/converse/", "litellm_proxy/bedrock/"])
@pytest.mark.parametrize(
    "region", ["", "us.", "us-gov.", "eu.", "apac.", "jp.", "au.", "ca.", "in.", "global."]
)
def test_a_gateway_and_a_region_do_not_make_another_model(gateway, region):
    assert base_model(gateway + region + NOVA) == NOVA


@pytest.mark.parametrize(
    ("given", "model"),
    [
        ("openai/gpt-4.1", "gpt-4.1"),
        ("openai.gpt-oss-120b-1:0", "openai.gpt-oss-120b-1:0"),
        ("ai21.jamba-1-5-mini-v1:0", "ai21.jamba-1-5-mini-v1:0"),
        ("meta-llama/llama-4-scout", "meta-llama/llama-4-scout"),
        ("openai/", "openai/"),
    ],
)
def test_a_makers_name_stays(given, model):
    assert base_model(given) == model


@pytest.mark.parametrize(("whole_turn", "model"), [(True, "large"), (None, "small")])
def test_the_hosts_turn_keeps_its_last_model_and_an_apps_has_the_one_that_wrote_most(
    whole_turn, model
):
    def by(name, wrote, second):
        row = {"modelInfo": {"modelId": name}, "tokenUsage": {"outputTokens": wrote}}
        return call(3, second=second, wholeTurn=whole_turn, **row)

    (answer,) = turns_of([by("large", 900, 0), by("small", 5, 1)]).answers
    assert answer.turn.model == model
