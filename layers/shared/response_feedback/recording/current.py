"""Which answer the running code is working for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from response_feedback.recording.block import Answer

current_answer = ContextVar["Answer | None"]("current_answer", default=None)


@contextmanager
def working_for(answer: "Answer") -> Iterator[None]:
    before = current_answer.get()
    current_answer.set(answer)
    try:
        yield
    finally:
        # A token cannot be reset in another context, which is where a generator may be resumed.
        current_answer.set(before)
