"""LangChain's chunks are the only framework's events that say as much as a provider's."""

import pytest

from response_feedback.recorder import Recorder
from tests.frameworks.cases import GPT, OUTPUT, SONNET, USD, Says
from tests.frameworks.real.on_langchain import model_of
from tests.frameworks.stored import assert_stored, ids


@pytest.fixture(params=["with spans", "alone"])
def recorder(request, app):
    return app.recorder if request.param == "with spans" else Recorder(strict=True)


def test_a_models_stream_gives_its_cost_and_ending_once(app, recorder, model, provider):
    model.says(Says("truncated"))
    with recorder.answer(**ids()) as answer:
        chunks = answer.stream(model_of(provider).stream("PRIVATE"))
    assert list(chunks)
    assert_stored(app.table, usd=USD[provider], calls=1, ending="truncated")


def test_leaving_a_stream_once_its_ending_has_come_is_not_stopped(app, recorder, model):
    model.says(Says())
    with recorder.answer(**ids()) as answer:
        for chunk in answer.stream(model_of("anthropic").stream("PRIVATE")):
            if chunk.usage_metadata:
                break
    assert_stored(app.table, usd=SONNET, calls=1, outcome="completed", ending="complete")


def test_leaving_it_earlier_stops_one_call(app, recorder, model):
    model.says(Says())
    with recorder.answer(**ids()) as answer:
        for _ in answer.stream(model_of("anthropic").stream("PRIVATE")):
            break
    assert_stored(app.table, usd=None, calls=1, outcome="stopped")


def test_add_shows_an_empty_answer_that_its_span_does_not(app, recorder, model):
    model.says(Says(is_empty=True))
    with recorder.answer(**ids()) as answer:
        answer.add(model_of("openai").invoke("PRIVATE"))
    assert_stored(app.table, usd=GPT, calls=1, ending="empty")


def test_a_batch_runs_in_langchains_threads(app, model):
    model.says(Says(), Says(), Says())
    with app.recorder.answer(**ids()):
        model_of("openai").batch(["PRIVATE"] * 3)
    assert_stored(app.table, usd=3 * GPT, calls=3)


def test_an_incomplete_response_is_truncated_only_if_it_reached_the_limit(app, model):
    model.says(Says("truncated"), Says("refused"))
    for message, limit in ((1, OUTPUT), (2, 2 * OUTPUT)):
        with app.recorder.answer(**ids(message)):
            model_of("responses").invoke("PRIVATE", max_tokens=limit)
    assert_stored(app.table, 1, usd=GPT, ending="truncated")
    assert_stored(app.table, 2, usd=GPT, ending=None)
