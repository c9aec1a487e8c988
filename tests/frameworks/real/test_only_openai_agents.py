"""The providers' own SDKs make spans here, so their streams come both ways."""

import pytest
from anthropic import Anthropic
from openai import OpenAI

from tests.frameworks.cases import MODELS, USD, Says
from tests.frameworks.stored import assert_stored, ids

ASKED = {"messages": [{"role": "user", "content": "PRIVATE"}], "max_tokens": 1000}
STREAMS = {
    "openai": lambda **call: OpenAI().chat.completions.create(**call, **ASKED),
    "responses": lambda **call: OpenAI().responses.create(**call, input="PRIVATE"),
    "anthropic": lambda **call: Anthropic().messages.create(**call, **ASKED),
}


@pytest.mark.parametrize("api", STREAMS)
@pytest.mark.parametrize("is_left", [False, True])
def test_an_sdks_stream_and_its_span_are_one_call(app, model, api, is_left):
    model.says(Says())
    with (
        app.recorder.answer(**ids()) as answer,
        STREAMS[api](model=MODELS[api], stream=True) as chunks,
    ):
        for _ in answer.stream(chunks):
            if is_left:
                break
    usd, outcome = (None, "stopped") if is_left else (USD[api], "completed")
    assert_stored(app.table, usd=usd, outcome=outcome, calls=1)
