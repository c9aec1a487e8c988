"""Pass a stream's chunks on unchanged, and read its calls from them."""

import threading
import time
import weakref
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Callable,
    Generator,
    Iterable,
    Iterator,
    Mapping,
)
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

from response_feedback.recording import patrol
from response_feedback.recording.entries import Cut
from response_feedback.recording.ledger import Ledger
from response_feedback.recording.problems import Problems
from response_feedback.recording.reading.frameworks import shows_output
from response_feedback.recording.reading.reply import Reply
from response_feedback.recording.reading.responses import reply_in_chunk
from response_feedback.recording.writing.writer import Closing

T = TypeVar("T")

# When its client leaves, Starlette neither closes nor drops a plain generator. So a stream that
# nobody has read for this long counts as stopped, until somebody reads it again.
IDLE_SECONDS = 3
_ONLY_TEXT = (
    "An answer is recorded as noCall, because its stream had only text. If it did call a model, "
    "pass that model's own chunks to answer.stream, or add its final message."
)

_being_pulled = ContextVar["Stream | None"]("being_pulled", default=None)


def cut_by(error: BaseException) -> Cut:
    # A cancellation, a closed generator and Ctrl+C are not Exceptions, except in a thread pool.
    is_fault = isinstance(error, Exception) and not isinstance(error, CancelledError)
    return "error" if is_fault else "stopped"


class Stream:
    """What one stream has shown so far. It keeps no chunk."""

    def __init__(
        self,
        ledger: Ledger,
        problems: Problems,
        about: Mapping[str, object],
        in_its_answer: Callable[[], AbstractContextManager[None]],
        on_change: Callable[[], Closing | None],
    ) -> None:
        self._ledger, self._problems, self._about = ledger, problems, about
        self._in_its_answer, self._on_change = in_its_answer, on_change
        self._entries_before = len(ledger.entries())
        self._reply: Reply | None = None
        self._calls_ended = 0
        self._has_last_counts = False
        self._wraps_another = self._has_unknown_chunks = self._is_unreadable = False
        self._is_being_pulled = self.is_idle = self.is_over = self.was_cancelled = False
        self.first_output_at: float | None = None
        self.active_at = time.monotonic()
        self._lock = threading.RLock()
        patrol.add(self._stop_if_idle)

    @property
    def has_ended(self) -> bool:
        """Whether the model has said why it stopped. Its usage may still follow."""
        return bool(self._reply and self._reply.reason)

    @property
    def asks_for_a_tool(self) -> bool:
        return bool(self._reply and self._reply.has_tool_call)

    @contextmanager
    def pulling(self) -> Iterator[None]:
        with self._lock:
            self._is_being_pulled = True
            if self.is_idle:
                self.is_idle = False
                patrol.add(self._stop_if_idle)
                self._on_change()
        if outer := _being_pulled.get():
            outer._wraps_another = True
        _being_pulled.set(self)
        try:
            with self._in_its_answer():
                yield
        finally:
            _being_pulled.set(outer)
            self.active_at, self._is_being_pulled = time.monotonic(), False

    def read(self, chunk: object) -> None:
        if self._wraps_another or self._is_unreadable:
            return
        try:
            is_text = isinstance(chunk, str | bytes)
            reply = None if is_text else reply_in_chunk(chunk)
            if reply:
                self._take(reply)
            has_output = reply.has_output if reply else chunk if is_text else shows_output(chunk)
        except Exception as error:  # noqa: BLE001 - No chunk may break the app's stream.
            self._is_unreadable = True
            self._problems.warn("A stream's chunk could not be read", error)
            return
        if is_text:
            self._ledger.warning_for_no_call = _ONLY_TEXT
        self._has_unknown_chunks |= not (reply or is_text)
        if self.first_output_at is None and has_output:
            self.first_output_at = self.active_at

    def end(self, error: BaseException | None = None) -> Closing | None:
        if patrol.took_over(lambda: self.end(GeneratorExit())):
            return None
        with self._lock:
            if self.is_over:
                return None
            self.is_over = True
            patrol.remove(self._stop_if_idle)
            cut = cut_by(error) if error else None
            self.was_cancelled = cut == "stopped" and not isinstance(error, GeneratorExit)
            self.count_so_far(cut)
        return self._on_change()

    def drop(self) -> None:
        if closing := self.end(GeneratorExit()):
            closing.wait_if_it_could_be_lost()

    def count_so_far(self, cut: Cut | None) -> None:
        cut = None if cut == "stopped" and self.has_ended else cut
        with self._problems.survived("A stream could not be counted", may_raise=False):
            if self._reply or self._is_a_call_we_cannot_read(cut):
                self._count(cut)
            else:
                self._ledger.note_cut(cut, key=(self, self._calls_ended))

    def _stop_if_idle(self) -> None:
        with self._lock:
            is_quiet = not (self._is_being_pulled or self.is_over)
            if is_quiet and time.monotonic() - self.active_at >= IDLE_SECONDS:
                self.is_idle = True
                patrol.remove(self._stop_if_idle)
                self.count_so_far("stopped")
                self._on_change()

    def _take(self, chunk: Reply) -> None:
        if self._reply and self._reply.is_followed_by(chunk):
            self._count(None if self.has_ended else "error")
            self._reply, self._calls_ended = None, self._calls_ended + 1
        if self._calls_ended:  # The calls that Gemini's SDK made by itself came through here too.
            chunk = chunk._replace(hides_calls=False)
        self._reply = (self._reply or Reply()).with_chunk(chunk)
        # Some gateways give no reason. A chunk that has nothing but a usage is then the last.
        self._has_last_counts = bool(chunk.usage) and chunk.has_text is None and not chunk.is_first

    def _count(self, cut: Cut | None) -> None:
        reply = self._reply or Reply()
        if self._is_unreadable or not (self.has_ended or self._has_last_counts):
            reply = reply._replace(usage={})  # Counts that come before the end are not the bill.
        self._ledger.count("stream", reply, self._about, cut=cut, key=(self, self._calls_ended))

    def _is_a_call_we_cannot_read(self, cut: Cut | None) -> bool:
        """It is no call if it carried what a framework or the app made of calls that we saw."""
        entries = self._ledger.entries()
        has_others = any(entry.source == "span" for entry in entries) or any(
            entry.is_call and entry.source != "stream" for entry in entries[self._entries_before :]
        )
        if has_others or self._wraps_another or self._ledger.is_cached:
            return False
        failed_at_once = cut == "error" and self.first_output_at is None
        return self._has_unknown_chunks or self._is_unreadable or failed_at_once


def passed_on(chunks: Iterable[T] | AsyncIterable[T], stream: Stream) -> Any:
    """Servers tell the two kinds of stream apart by their type, so each stays what it was."""
    passing: object
    if not isinstance(chunks, AsyncIterable):
        passing = _each(chunks, stream)
    elif isinstance(chunks, Iterable):
        passing = _EitherKind(chunks, stream)
    else:
        passing = _each_async(chunks, stream)
    # A generator that was never started, or an async one that is dropped, runs no code of ours.
    weakref.finalize(passing, stream.drop).atexit = False
    return passing


def _each(chunks: Iterable[T], stream: Stream) -> Generator[T]:
    try:
        with stream.pulling():
            source = iter(chunks)
        while True:
            with stream.pulling():
                try:
                    chunk = next(source)
                except StopIteration:
                    break
            stream.read(chunk)
            yield chunk
    except BaseException as error:
        if closing := stream.end(error):
            closing.wait(error)
        raise
    if closing := stream.end():
        closing.wait()


async def _each_async(chunks: AsyncIterable[T], stream: Stream) -> AsyncGenerator[T]:
    try:
        source = aiter(chunks)
        while True:
            with stream.pulling():
                try:
                    chunk = await anext(source)
                except StopAsyncIteration:
                    break
            stream.read(chunk)
            yield chunk
    except BaseException as error:
        if closing := stream.end(error):
            await closing.wait_async(error)
        raise
    if closing := stream.end():
        await closing.wait_async()


class _EitherKind(Generic[T]):
    """LiteLLM's streams take both `for` and `async for`."""

    def __init__(self, chunks: Any, stream: Stream) -> None:
        self._chunks, self._stream = chunks, stream

    def __iter__(self) -> Iterator[T]:
        yield from _each(self._chunks, self._stream)

    async def __aiter__(self) -> AsyncIterator[T]:
        async for chunk in _each_async(self._chunks, self._stream):
            yield chunk
