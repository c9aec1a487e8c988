import pytest
from opentelemetry.sdk.trace import TracerProvider

from response_feedback.recorder import Recorder


@pytest.fixture
def recorder(table):
    return Recorder(table.resource.name, strict=True)


@pytest.fixture
def tracer_provider(recorder):
    tracer_provider = TracerProvider(shutdown_on_exit=False)
    tracer_provider.add_span_processor(recorder.span_processor())
    return tracer_provider


@pytest.fixture
def tracer(tracer_provider):
    return tracer_provider.get_tracer("app")
