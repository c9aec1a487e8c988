"""The span processor, which counts the GenAI spans that begin inside an answer."""

import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary, WeakValueDictionary

from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor
from opentelemetry.sdk.trace.sampling import Sampler
from opentelemetry.trace import get_current_span

from response_feedback.recording.current import Running, is_judging, running_answer
from response_feedback.recording.problems import Problems
from response_feedback.recording.spans import attributes, langchain_tools, pydantic_evals
from response_feedback.recording.spans.attributes import Kind, SpanCall, kind_of
from response_feedback.recording.spans.nesting import calls_within, with_resends
from response_feedback.recording.spans.sampling import global_sampler, may_drop_spans
from response_feedback.recording.spans.threads import hand_answers_to_threads

_UNREAD = "A span could not be read"
_SAMPLED_OUT = "the tracer provider may drop its spans. Wrap the sampler in AlwaysRecordSampler"
_NO_SPAN_YET = (
    "An answer is recorded as noCall, but the span processor had seen no span when it began. "
    "If it did call a model, check the tracer provider and its sampler."
)
_NO_MODEL_SPAN = "an agent ran, but made no span of a model call. Instrument its model's SDK too"


@dataclass(eq=False)
class _Node:
    """Stands for a span, and keeps none of its text."""

    answer: Running
    parent: "_Node | None"
    kind: Kind | None
    model: object = None  # This is what it, or its agent, asked for when it began.
    call: SpanCall | None = None  # This is set when it ends.
    calls_below: list["_Node"] = field(default_factory=list)

    def ancestors(self) -> Iterator["_Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def outer_call(self) -> "_Node | None":
        """A tool's own calls, and another block's, are not the call that is around them."""
        outer = next((one for one in self.ancestors() if one.kind in ("call", "tool")), None)
        return outer if outer and outer.kind == "call" and outer.answer is self.answer else None

    def inner(self) -> list["_Node"]:
        return [one for one in self.calls_below[:] if one.outer_call() is self]

    def calls(self) -> list[SpanCall]:
        if self.call is None:
            return []
        inner = self.inner()
        calls = [call for one in inner if one.kind == "call" for call in one.calls()]
        attempts = [call for one in inner if one.kind == "attempt" for call in one.calls()]
        return calls_within(self.call, calls, attempts)


class AnswerSpans(SpanProcessor):
    """Made by `Recorder.span_processor`. It never raises, even for a strict recorder."""

    def __init__(self, recorder: object, problems: Problems) -> None:
        self._recorder, self._problems = recorder, problems
        # A node lives as long as its span, so a span that never ends leaks nothing.
        self._of_span = WeakKeyDictionary[object, _Node]()
        self._open = WeakValueDictionary[tuple[int, int], _Node]()
        self._sampler: Sampler | None = None  # This one sampled the latest span.
        self._is_watching_langchain = self._is_watching_evaluators = False
        self._lock = threading.RLock()
        hand_answers_to_threads()

    def on_answer(self, answer: Running) -> None:
        self._watch_evaluators()
        with self._problems.survived("The sampler could not be read", may_raise=False):
            sampler = self._sampler or global_sampler()
            if may_drop_spans(sampler):
                answer.ledger.may_miss_calls(_SAMPLED_OUT)
            elif sampler is None:
                answer.ledger.warning_for_no_call = _NO_SPAN_YET

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        try:
            self._start(span, parent_context)
        except Exception as error:  # noqa: BLE001 This is quicker than `survived`, on every span.
            self._problems.warn(_UNREAD, error)

    def on_end(self, span: ReadableSpan) -> None:
        if node := self._open.pop(_key(span), None):
            with self._problems.survived(_UNREAD, may_raise=False):
                self._end(node, span)

    def _start(self, span: Span, parent_context: Context | None) -> None:
        self._sampler = getattr(span, "_sampler", None)
        parent = span.parent and self._open.get((span.parent.trace_id, span.parent.span_id))
        answer = running_answer(self._recorder)
        if not answer and parent and _is_in_genai_span(parent) and not is_judging(parent.answer):
            answer = parent.answer
        if not answer or span in self._of_span:
            return
        if parent and isinstance(around := get_current_span(parent_context), ReadableSpan):
            self._read_start(parent, around)  # It may have set its attributes since it began.
        node = self._of_span[span] = self._open[_key(span)] = _Node(answer, parent or None, None)
        self._read_start(node, span)
        if attributes.is_langchains(span):
            self._watch_langchain()
        self._watch_evaluators()  # The app may have imported them inside its block.

    def _read_start(self, node: _Node, span: ReadableSpan) -> None:
        node.model = attributes.asked_model(span) or (node.parent and node.parent.model)
        if node.kind is not None:
            return
        node.kind = kind_of(span)
        if node.kind in ("call", "attempt"):
            for ancestor in node.ancestors():
                ancestor.calls_below.append(node)
            for inner in node.inner():  # These began before it said that it is a call.
                node.answer.ledger.forget_span(inner)
            if node.kind == "call" and not node.outer_call():
                node.answer.ledger.expect(node.model, key=(node, 0))

    def _end(self, node: _Node, span: ReadableSpan) -> None:
        self._read_start(node, span)
        if node.kind in ("call", "attempt"):
            node.call = attributes.call_in(span)
            self._count(node, span)
        elif node.kind == "tool":
            node.answer.tools.by_spans.append(attributes.has_tool_failed(span))
        elif node.kind == "agent" and not node.calls_below:
            # Its own usage is no substitute: Strands sums that over the agent's whole life.
            node.answer.ledger.may_miss_calls(_NO_MODEL_SPAN)
        else:
            return
        node.answer.on_change()

    def _count(self, node: _Node, span: ReadableSpan) -> None:
        while outer := node.outer_call():
            node = outer
        period = span.start_time or 0, span.end_time or 0
        for place, call in enumerate(with_resends(node.calls())):
            node.answer.ledger.count(
                "span", call.reply, {}, cut=call.cut, key=(node, place), period=period
            )

    def _watch_evaluators(self) -> None:
        if not self._is_watching_evaluators and pydantic_evals.MODULE in sys.modules:
            with self._problems.survived("A judge's calls may count", may_raise=False):
                pydantic_evals.run_evaluators_as_judges()
            self._is_watching_evaluators = True

    def _watch_langchain(self) -> None:
        with self._lock:
            if not self._is_watching_langchain and "langchain_core" in sys.modules:
                self._is_watching_langchain = True
                langchain_tools.watch_results(self._on_langchain_result)

    def _on_langchain_result(self, has_failed: bool) -> None:
        if answer := running_answer(self._recorder):
            answer.tools.by_langchain.append(has_failed)
            answer.on_change()


def _is_in_genai_span(node: _Node) -> bool:
    """An agent's run belongs to its answer to the end, but a worker's own long span does not."""
    return any(one.kind for one in (node, *node.ancestors()))


def _key(span: ReadableSpan) -> tuple[int, int]:
    return (span.context.trace_id, span.context.span_id) if span.context else (0, 0)
