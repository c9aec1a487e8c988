"""The `with` block around one answer. docs/reference/python.md says what it promises."""

import threading
import time
import uuid
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable, Mapping
from contextlib import ExitStack
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar, overload

from response_feedback.answers.marks import MOST_MARKS, Mark, rollout_name
from response_feedback.answers.turn_facts import Outcome
from response_feedback.api.inputs import validated
from response_feedback.errors import InvalidInput
from response_feedback.recording import patrol, writes
from response_feedback.recording.choosing import Chooser
from response_feedback.recording.cost_row import cost_row
from response_feedback.recording.current import Running, in_block_of, working_for
from response_feedback.recording.inputs import Facts, Message
from response_feedback.recording.ledger import Ledger
from response_feedback.recording.problems import Problems
from response_feedback.recording.replies import Reply
from response_feedback.recording.responses import replies_in
from response_feedback.recording.rows import AnswerRow
from response_feedback.recording.session_row import SessionRows
from response_feedback.recording.streams import Stream, cut_by, passed_on
from response_feedback.recording.tools import Tools
from response_feedback.recording.writes import Closing, Write, Writer
from response_feedback.state.assignment import gets_candidate
from response_feedback.table.table import Table

if TYPE_CHECKING:
    from response_feedback.recording.prices import Prices

T = TypeVar("T")


class Shared(NamedTuple):
    """What all of a recorder's answers have in common."""

    table: Table
    sessions: SessionRows
    prices: "Prices"
    problems: Problems
    chooser: Chooser
    writer: Writer
    on_open: list[Callable[[Running], None]]


class Answer:
    """Made by `Recorder.answer`, for one `with` or `async with`."""

    def __init__(
        self, shared: Shared, ids: Mapping[str, object], facts: Mapping[str, object]
    ) -> None:
        self._shared, self._problems, self._writer = shared, shared.problems, shared.writer
        self._message: Message | None = None
        with self._problems.or_lost():
            self._message = validated(Message, **ids)
        self._facts = self._problems.usable(Facts, facts)
        at = self._facts.answered_at
        self._ledger = Ledger(
            shared.prices, self._problems, self._facts.model_id, lambda: at or shared.table.now()
        )
        self._chosen: dict[str, Mark | None] = {}
        self._tools = Tools()
        self._running = Running(
            shared, self._ledger, self._tools, self._ended_at, self._write_if_due
        )
        self._streams: list[Stream] = []
        self._row: AnswerRow | None = None
        self._context = ExitStack()
        self._lock = threading.RLock()
        self._opened_at = 0.0
        self._left_at: float | None = None
        self._raised: Outcome | None = None
        self._has_failed = self._has_unwritten_mark = self._was_closed = self._is_closed = False

    def choose(self, rollout: str, *, control: T, candidate: T) -> T:
        """The value of this user's arm. Asked again in the same block, it gives the same arm."""
        with self._problems.survived("choose gives control"):
            name = rollout_name(rollout)
            if name not in self._chosen:
                if len(self._marks()) >= MOST_MARKS:
                    raise InvalidInput(f"An answer can be in at most {MOST_MARKS} rollouts.")
                user_id = self._message.user_id if self._message else None
                self._chosen[name] = self._shared.chooser.mark_for(name, user_id)
                if self._chosen[name] and self._row:
                    self._has_unwritten_mark = True
                    patrol.soon(self._write_new_mark)
            return candidate if gets_candidate(self._chosen[name]) else control
        return control

    def add(
        self,
        response: object,
        provider: str | None = None,
        model_id: str | None = None,
        cost_usd: float | Decimal | None = None,
    ) -> None:
        """Counts a model's response, a framework's result, or the exception of a failed call."""
        replies = [Reply()]  # One that cannot be read still makes the answer's cost unknown.
        try:
            with self._problems.survived("A call's response could not be read"):
                replies = replies_in(response)
        finally:
            for reply in replies:
                about = {"provider": provider, "model_id": model_id, "cost_usd": cost_usd}
                self._ledger.count("add", reply, about)
                cost_usd = None if cost_usd is None else 0  # It was for the whole result.
        self._write_if_due()

    @overload
    def stream(
        self, chunks: AsyncIterable[T], provider: str | None = None, model_id: str | None = None
    ) -> AsyncGenerator[T]: ...

    @overload
    def stream(
        self, chunks: Iterable[T], provider: str | None = None, model_id: str | None = None
    ) -> Generator[T]: ...

    def stream(
        self,
        chunks: AsyncIterable[T] | Iterable[T],
        provider: str | None = None,
        model_id: str | None = None,
    ) -> Any:
        """Gives each chunk unchanged. The answer stays open until they end, fail or are dropped."""
        about = {"provider": provider, "model_id": model_id}
        stream = Stream(
            self._ledger,
            self._problems,
            about,
            partial(working_for, self._running),
            self._write_if_due,
        )
        self._streams.append(stream)
        self._write_if_due()
        return passed_on(chunks, stream)

    def tool_called(self, failed: bool = False) -> None:
        """It takes no name, because a tool's name can be any text."""
        self._tools.by_app.append(bool(failed))
        self._write_if_due()

    def failed(self) -> None:
        """Says that the user got no answer, though no exception leaves the block."""
        self._has_failed = True
        self._write_if_due()

    def cached(self) -> None:
        """Says that the answer needed no model call, and so truly cost nothing."""
        self._ledger.is_cached = True
        self._write_if_due()

    def __enter__(self) -> Self:
        if (opening := self._open()) and not writes.is_in_event_loop():
            self._writer.wait(opening, writes.OPENING_SECONDS)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if closing := self._leave(error):
            closing.wait(error)

    async def __aenter__(self) -> Self:
        try:
            opening = self._open()
            if writes.is_in_event_loop():
                await self._get_ready(opening)
        except BaseException as cancellation:  # Python then runs neither the block nor its exit.
            self.__exit__(None, cancellation, None)
            raise
        return self

    async def __aexit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if closing := self._leave(error):
            await closing.wait_async(error)

    async def _get_ready(self, opening: Write | None) -> None:
        """The rollouts are awaited here, so that `choose` does not block the event loop."""
        reading = None
        with self._problems.survived("The rollouts could not be read", may_raise=False):
            reading = self._shared.chooser.reading()
        if opening:
            await self._writer.wait_async(opening, writes.OPENING_SECONDS)
        if reading and (seconds := reading.seconds_to_wait):
            await writes.pause_for(reading.done, seconds)

    def _marks(self) -> list[Mark]:
        return [mark for mark in list(self._chosen.values()) if mark]

    def _open(self) -> Write | None:
        """Returns the session's write, without which a first thumb would be refused."""
        self._opened_at = time.monotonic()
        self._context.enter_context(in_block_of(self._running))
        for tell in self._shared.on_open:
            tell(self._running)
        if self._message is None:
            return None
        # If this fails, the closing write makes up for it, or says that it could not.
        with self._problems.survived("An answer's start is not recorded", may_raise=False):
            patrol.start()
            table, sessions = self._shared.table, self._shared.sessions
            at = self._facts.answered_at or table.now()
            self._row = AnswerRow(table, sessions, self._message, uuid.uuid4().hex, at)
            opening = self._writer.start(object(), self._row.make_session)
            self._write()
            return opening
        return None

    def _leave(self, error: BaseException | None) -> Closing | None:
        if patrol.took_over(lambda: self._leave(GeneratorExit())):
            return None
        self._context.close()
        # The garbage collector can close a generator hours after its stream was last read.
        was_abandoned = isinstance(error, GeneratorExit) and any(s.is_idle for s in self._streams)
        self._left_at = self._opened_at if was_abandoned else time.monotonic()
        if error and not self._came_after_the_answer(error):
            self._raised = cut_by(error)
        for stream in self._streams:
            if not stream.is_over and (error or stream.has_ended):
                stream.count_so_far("stopped")
        return self._write_if_due()

    def _came_after_the_answer(self, error: BaseException) -> bool:
        """Whether the user left only when a stream had given them all of it."""
        last = self._streams[-1] if self._streams else None
        if last is None or not last.has_ended or last.asks_for_a_tool:
            return False
        return isinstance(error, GeneratorExit) or (last.was_cancelled and cut_by(error) != "error")

    def _is_open(self) -> bool:
        streams = [stream for stream in self._streams if not stream.is_over]
        if self._left_at is None:  # A block in a generator is abandoned together with its stream.
            return not streams or any(one.asks_for_a_tool or not one.is_idle for one in streams)
        return not self._raised and not all(one.is_idle or one.has_ended for one in streams)

    def _ended_at(self) -> float | None:
        """A stream can make another call after its first has ended, so it must be over."""
        streams = self._streams
        if self._left_at is None or not (self._raised or all(one.is_over for one in streams)):
            return None
        return max([self._left_at, *(stream.active_at for stream in streams)])

    def _write_if_due(self) -> Closing | None:
        """An open answer's row need not change. A closed one can gain a call, or open again."""
        return self._write() if self._is_closed or not self._is_open() else None

    def _write_new_mark(self) -> None:
        """An answer whose process dies must still have its side."""
        if self._has_unwritten_mark:
            self._write()

    def _write(self) -> Closing | None:
        if self._message is None or self._row is None:
            return None
        with self._lock, self._problems.or_lost(may_raise=False):
            self._has_unwritten_mark = False
            marks = self._marks()
            if self._is_open():
                so_far = self._facts.model_copy(update={"outcome": None})
                row = cost_row(self._message, so_far, None, is_attempt=True, marks=marks)
                write = self._row.write if self._was_closed else self._row.announce
                self._is_closed = False
                self._writer.start(self._row, partial(write, row))
                return None
            facts, calls = self._ledger.summed(self._at_end(), is_part=bool(self._message.part))
            row = cost_row(self._message, facts, calls, is_attempt=True, marks=marks)
            self._was_closed = self._is_closed = True
            closing = self._writer.start(
                self._row, partial(self._row.write, row), is_an_answer=True
            )
            return Closing(self._writer, self._problems, closing)
        return None

    def _at_end(self) -> Facts:
        def since_opening(moment: float) -> int:
            return round((moment - self._opened_at) * 1000)

        outcome = "error" if self._has_failed else self._raised or self._facts.outcome
        update: dict[str, object] = {"outcome": outcome}
        if self._facts.duration_ms is None:
            moments = [
                self._left_at or self._opened_at,
                *(stream.active_at for stream in self._streams),
            ]
            update["duration_ms"] = since_opening(max(moments))
        if firsts := [one.first_output_at for one in self._streams if one.first_output_at]:
            update["first_token_ms"] = since_opening(min(firsts))
        return self._facts.model_copy(update=update | self._tools.facts())
