"""Spans as the GenAI conventions describe them."""

from tests.support.responses import SONNET, WORDS

USD = 0.0045  # This is what `call` and `tests.support.responses.anthropic` each cost.


def chat(**changes):
    """A keyword's double underscores stand for dots. None leaves an attribute out."""
    attributes = {
        "operation__name": "chat",
        "request__model": SONNET,
        "response__finish_reasons": ["end_turn"],
        "usage__input_tokens": 1000,
        "usage__output_tokens": 100,
        "output__messages": WORDS,
    } | changes
    known = ((name, value) for name, value in attributes.items() if value is not None)
    return {f"gen_ai.{name.replace('__', '.')}": value for name, value in known}


def operation(name):
    return {"gen_ai.operation.name": name}


def call(tracer, **changes):
    tracer.start_span("chat", attributes=chat(**changes)).end()
