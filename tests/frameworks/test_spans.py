"""What the span processor counts, and what it leaves unknown."""

import gc
import sys
import weakref

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF, AlwaysRecordSampler, TraceIdRatioBased

from response_feedback.recording.spans.attributes import ATTRIBUTES
from tests.frameworks.stored import assert_stored, ids
from tests.frameworks.synthetic import USD, call, chat, operation
from tests.support.project import run
from tests.support.responses import HAIKU, WORDS, anthropic

NO_USAGE = {"usage__input_tokens": None, "usage__output_tokens": None}


@pytest.mark.parametrize("response_id", ["msg_PRIVATE", None])
def test_a_call_counts_once_by_nested_spans_a_parents_total_and_add(
    recorder, tracer, table, response_id
):
    total = chat(operation__name="invoke_agent", usage__input_tokens=99_000)
    with (
        recorder.answer(**ids()) as answer,
        tracer.start_as_current_span("agent", attributes=total),
    ):
        with (
            tracer.start_as_current_span("chat", attributes=chat()),
            tracer.start_as_current_span("the framework's own"),
        ):
            call(tracer, response__id=response_id)
        answer.add(anthropic())
    assert_stored(table, usd=USD, calls=1)


def test_a_chat_span_around_several_calls_is_their_total(recorder, tracer, table):
    total = chat(usage__input_tokens=2000, usage__output_tokens=200, response__id="whole")
    with recorder.answer(**ids()), tracer.start_as_current_span("chat", attributes=total):
        call(tracer, response__id="a")
        call(tracer, response__id="b")
    assert_stored(table, usd=2 * USD, calls=2)


@pytest.mark.parametrize(("said", "usd"), [(None, 3 * USD), (0.5, USD + 0.5)])
def test_a_runs_total_that_the_app_adds_is_its_spans(recorder, tracer, table, said, usd):
    with recorder.answer(**ids()) as answer:
        for _ in range(3):
            call(tracer)
        answer.add(anthropic(wrote=200, input_tokens=2000), cost_usd=said)
    assert_stored(table, usd=usd, calls=3, ending="complete")


def test_a_tools_own_call_is_not_the_call_around_it(recorder, tracer, table):
    with (
        recorder.answer(**ids()),
        tracer.start_as_current_span("chat", attributes=chat()),
        tracer.start_as_current_span("tool", attributes=operation("execute_tool")),
    ):
        call(tracer)
    assert_stored(table, usd=2 * USD, tool_calls=1, tool_errors=0)


def test_two_spans_at_once_with_one_responses_id_are_one_call(recorder, tracer, table):
    with recorder.answer(**ids()):
        first = tracer.start_span("chat", attributes=chat(response__id="a"))
        call(tracer, response__id="a")
        call(tracer, response__id="b")
        first.end()
    assert_stored(table, usd=2 * USD, calls=2)


def test_a_processor_that_is_added_twice_counts_once(recorder, tracer_provider, tracer, table):
    tracer_provider.add_span_processor(recorder.span_processor())
    with recorder.answer(**ids()):
        call(tracer)
    assert_stored(table, usd=USD)


def test_attributes_that_come_after_the_start_count(recorder, tracer, table):
    with recorder.answer(**ids()), tracer.start_as_current_span("outer") as outer:
        with tracer.start_as_current_span("inner") as inner:
            inner.set_attributes(chat())
        outer.set_attributes(chat())
    assert_stored(table, usd=USD, calls=1)


def test_an_agents_total_with_no_call_is_not_tracked_unless_the_app_adds(
    recorder, tracer, table, caplog
):
    with recorder.answer(**ids(1)):
        call(tracer, operation__name="invoke_agent")
    with recorder.answer(**ids(2)) as answer:
        call(tracer, operation__name="invoke_agent")
        answer.add(anthropic())
    assert_stored(table, 1, usd=None, ending=None, outcome="completed")
    assert_stored(table, 2, usd=USD)
    assert "made no span of a model call" in caplog.text


def test_a_block_with_only_other_spans_made_no_call(recorder, tracer, table):
    with recorder.answer(**ids()):
        tracer.start_span("chat").end()
        call(tracer, operation__name="embeddings")
    assert_stored(table, usd=None, ending="noCall")


def test_one_span_with_no_usage_leaves_the_whole_cost_not_tracked(recorder, tracer, table):
    with recorder.answer(**ids()):
        call(tracer)
        call(tracer, **NO_USAGE)
    assert_stored(table, usd=None, calls=2)


def test_a_call_that_outlasts_the_block_is_unknown_until_it_ends(recorder, tracer, table):
    with recorder.answer(**ids()):
        call(tracer)
        title = tracer.start_span("chat", attributes=chat(request__model=HAIKU, **NO_USAGE))
    assert_stored(table, usd=None, outcome="completed")
    gc.collect()
    title.set_attributes(
        chat(request__model=HAIKU, usage__output_tokens=10, response__finish_reasons=["length"])
    )
    title.end()
    assert_stored(table, usd=USD + 0.00105, ending="complete")


@pytest.mark.parametrize(
    ("model", "attributes", "usd"),
    [
        ("gpt-5", {"openai.response.service_tier": "flex"}, 0.001125),
        ("gpt-5", {"gen_ai.usage.details.web_search_requests": 2}, 0.02225),
        ("gpt-5", {"gen_ai.provider.name": "ollama"}, None),
        ("gpt-4.1", {"gen_ai.provider.name": "azure.ai.openai"}, 0.0028),
        (HAIKU, {"anthropic.usage.compaction.input_tokens": 5}, None),
        (
            HAIKU,
            {
                "gen_ai.usage.cache_write.input_tokens": 1000,
                "anthropic.usage.cache_creation.ephemeral_1h_input_tokens": 1000,
            },
            0.0025,
        ),
    ],
)
def test_what_else_a_span_says_of_its_price_counts(recorder, tracer, table, model, attributes, usd):
    with recorder.answer(**ids()):
        tracer.start_span("chat", attributes=chat(request__model=model) | attributes).end()
    assert_stored(table, usd=usd)


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("RateLimitError", {"outcome": "error", "failed_calls": 1}),
        ("asyncio.exceptions.CancelledError", {"outcome": "stopped", "failed_calls": 0}),
    ],
)
def test_a_cancelled_call_has_not_failed(recorder, tracer, table, error, expected):
    attributes = chat(response__finish_reasons=None, **NO_USAGE) | {"error.type": error}
    with recorder.answer(**ids()):
        tracer.start_span("chat", attributes=attributes).end()
    assert_stored(table, usd=None, **expected)


def test_a_span_that_ends_after_the_user_has_left_does_not_complete_the_answer(
    recorder, tracer, table
):
    def text():
        spans.append(tracer.start_span("chat", attributes=chat(usage__output_tokens=900)))
        yield from WORDS

    spans = []
    with recorder.answer(**ids()) as answer:
        chunks = answer.stream(text())
    next(chunks)
    chunks.close()
    spans[0].end()
    assert_stored(table, outcome="stopped", usd=0.0165)


def test_a_tool_call_counts_once_by_its_span_and_by_hand(recorder, tracer, table):
    with recorder.answer(**ids()) as answer:
        for has_failed in (True, False):
            tracer.start_span("tool", attributes=operation("execute_tool")).end()
            answer.tool_called(failed=has_failed)
    assert_stored(table, tool_calls=2, tool_errors=1)


def test_only_named_attributes_are_read(recorder, tracer, table, monkeypatch, caplog):
    class Watched:
        def __init__(self, attributes):
            self.attributes = attributes

        def __contains__(self, key):
            return key in self.attributes

        def __getitem__(self, key):
            read.add(key)
            return self.attributes[key]

    read = set()
    monkeypatch.setattr(ReadableSpan, "attributes", property(lambda of: Watched(of._attributes)))
    monkeypatch.delattr(ReadableSpan, "events")
    monkeypatch.delattr(trace.Status, "description")
    with recorder.answer(**ids()):
        call(tracer)
    assert_stored(table, usd=USD)
    assert read <= {key for keys in ATTRIBUTES.values() for key in keys}
    assert not caplog.text


@pytest.mark.parametrize("value", [WORDS, -1, 1.5, ("a", "b"), True])
def test_no_value_of_an_attribute_raises_or_is_stored_or_logged(
    recorder, tracer, table, caplog, value
):
    with recorder.answer(**ids()):
        for key, *_ in ATTRIBUTES.values():
            tracer.start_span("chat", attributes=chat() | {key: value}).end()
    assert_stored(table, usd=None)
    assert "PRIVATE" not in caplog.text
    assert {record.name for record in caplog.records} == {"response_feedback.recorder"}


def test_spans_leave_nothing_in_memory_even_if_they_never_end(recorder, tracer):
    with recorder.answer(**ids()) as answer:
        call(tracer)
        tracer.start_span("chat", attributes=chat())
    left = weakref.ref(answer)
    del answer
    gc.collect()
    assert left() is None


def sampled_by(sampler, recorder, monkeypatch):
    provider = TracerProvider(sampler, shutdown_on_exit=False)
    provider.add_span_processor(recorder.span_processor())
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    return provider.get_tracer("app")


@pytest.mark.parametrize("sampler", [ALWAYS_OFF, TraceIdRatioBased(0.5)])
def test_a_sampler_that_drops_spans_leaves_the_cost_unknown_and_blames_nobody(
    recorder, table, monkeypatch, caplog, sampler
):
    tracer = sampled_by(sampler, recorder, monkeypatch)
    with recorder.answer(**ids(1)):
        for _ in range(30):
            call(tracer, response__finish_reasons=None)
    with recorder.answer(**ids(2)) as answer:
        answer.add(anthropic())
    assert_stored(table, 1, usd=None, ending=None)
    assert_stored(table, 2, usd=USD)
    assert caplog.text.count("Wrap the sampler in AlwaysRecordSampler") == 1


def test_a_sampler_that_we_cannot_find_is_named_when_an_answer_seems_to_make_no_call(
    recorder, caplog
):
    provider = TracerProvider(ALWAYS_OFF, shutdown_on_exit=False)
    provider.add_span_processor(recorder.span_processor())
    with recorder.answer(**ids()):
        call(provider.get_tracer("app"))
    assert "check the tracer provider and its sampler" in caplog.text


def test_the_default_sampler_drops_the_spans_of_a_caller_that_is_not_sampled(
    recorder, tracer, table
):
    caller = trace.NonRecordingSpan(trace.SpanContext(1, 1, is_remote=True))
    with trace.use_span(caller), recorder.answer(**ids()):
        call(tracer)
    assert_stored(table, usd=None, ending=None)


def test_always_record_sampler_keeps_every_cost(recorder, table, monkeypatch):
    tracer = sampled_by(AlwaysRecordSampler(ALWAYS_OFF), recorder, monkeypatch)
    with tracer.start_as_current_span("request"), recorder.answer(**ids()):
        call(tracer)
    assert_stored(table, usd=USD)


def test_only_the_span_processor_needs_opentelemetry(table):
    script = f"""
import sys
sys.modules["opentelemetry"] = None
from response_feedback.recorder import Recorder
recorder = Recorder({table.resource.name!r}, strict=True)
with recorder.answer(**{ids()}) as answer:
    answer.add({anthropic()})
recorder.span_processor()
"""
    failure = run(sys.executable, "-c", script, check=False).stderr
    assert failure.endswith("is missing. Install this package with its [otel] extra.\n")
    assert_stored(table, usd=USD)
