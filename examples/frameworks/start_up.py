from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider

from response_feedback.recorder import Recorder

tracer_provider = TracerProvider()  # Or the one that your app already has.
trace.set_tracer_provider(tracer_provider)

recorder = Recorder()
tracer_provider.add_span_processor(recorder.span_processor())
