"""A span that the app's sampler drops reaches no processor. This tells when that may happen."""

import os

from opentelemetry import trace
from opentelemetry.sdk.trace.sampling import Sampler

# A sampler's description is all that it makes public.
_KEEP_ALL = ("AlwaysOnSampler", "AlwaysRecordSampler", "TraceIdRatioBased{1.0}")
_KEEP_NEW_TRACES = tuple(f"ParentBased{{root:{root}" for root in _KEEP_ALL)


def global_sampler() -> Sampler | None:
    return getattr(trace.get_tracer_provider(), "sampler", None)


def may_drop_spans(sampler: Sampler | None) -> bool:
    """An unknown sampler is taken to be the default one, which follows the caller's trace."""
    if os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return True
    description = sampler.get_description() if sampler else _KEEP_NEW_TRACES[0]
    if description.startswith(_KEEP_ALL):
        return False
    around = trace.get_current_span().get_span_context()
    if around.is_valid:
        return not around.trace_flags.sampled
    return not description.startswith(_KEEP_NEW_TRACES)
