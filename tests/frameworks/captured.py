"""Spans of real frameworks, kept as files. `make test-frameworks ARGS=--save-spans` writes them.

A run is a list of steps, each of which starts or ends a span. A step has what was new by then.
"""

import json
import re
from pathlib import Path

from opentelemetry import trace
from opentelemetry.sdk.trace import SpanProcessor

FOLDER = Path(__file__).parent / "spans"
_LONGEST_TEXT = 52
# These differ in every run, or only make the files long.
_LEFT_OUT = re.compile(
    r"_time$|duration|^server\.|^url\.|^logfire|parameters|definitions|(?<!response)[._]id$"
)


class Capture(SpanProcessor):
    def __init__(self):
        self.begin()

    def begin(self):
        self.steps, self._numbers, self._at_start = [], {}, {}

    def on_start(self, span, parent_context=None):
        number = self._numbers[span.context.span_id] = len(self._numbers)
        self._at_start[number] = _attributes(span)
        step = {"start": number, "name": span.name, "by": span.instrumentation_scope.name}
        parent = span.parent and self._numbers.get(span.parent.span_id)
        self.steps.append(step | {"in": parent, "set": self._at_start[number]})

    def on_end(self, span):
        if (number := self._numbers.get(span.context.span_id)) is not None:
            before = self._at_start[number]
            new = {key: one for key, one in _attributes(span).items() if before.get(key) != one}
            self.steps.append({"end": number, "status": span.status.status_code.name, "set": new})


def _attributes(span):
    def shortened(key, value):
        if "time_to_first" in key:
            return 0.1
        return value[-_LONGEST_TEXT:] if isinstance(value, str) else value

    kept = (item for item in span.attributes.items() if not _LEFT_OUT.search(item[0]))
    return {key: shortened(key, value) for key, value in kept}


def save(framework, runs):
    """Writes a step on each line, so that a framework's change shows in a diff."""
    lines = (
        json.dumps({"case": case} | step, separators=(",", ":")) + "\n"
        for case, steps in runs.items()
        for step in steps
    )
    (FOLDER / f"{framework}.jsonl").write_text("".join(lines))


def replay(framework, case, tracer_provider):
    lines = (FOLDER / f"{framework}.jsonl").read_text().splitlines()
    spans = {}
    for step in (step for step in map(json.loads, lines) if step["case"] == case):
        if "start" in step:
            parent = trace.set_span_in_context(spans.get(step["in"], trace.INVALID_SPAN))
            tracer = tracer_provider.get_tracer(step["by"])
            spans[step["start"]] = tracer.start_span(step["name"], parent, attributes=step["set"])
        else:
            spans[step["end"]].set_attributes(step["set"])
            spans[step["end"]].set_status(trace.StatusCode[step["status"]])
            spans[step["end"]].end()
    assert spans, "Run `make test-frameworks ARGS=--save-spans`."
