"""The `with` block around one answer. docs/reference/python.md says what it promises."""

import threading
import time
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Mapping
from contextlib import ExitStack
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any, Self, SupportsFloat, TypeVar, overload

from response_feedback.answers.marks import MOST_MARKS, Labels, Mark, rollout_name
from response_feedback.api.inputs import validated
from response_feedback.errors import InvalidInput
from response_feedback.recording import patrol
from response_feedback.recording.current import (
    Running,
    answers_around,
    in_block_of,
    is_judging,
    working_for,
)
from response_feedback.recording.inputs import Facts, Message, WholeMessage
from response_feedback.recording.labels import GivenLabels, labels_of
from response_feedback.recording.lifecycle import Lifecycle, Shared
from response_feedback.recording.reading.reply import Reply
from response_feedback.recording.reading.responses import replies_in
from response_feedback.recording.streams import Stream, passed_on
from response_feedback.recording.writing import writer
from response_feedback.recording.writing.writer import Closing, Write
from response_feedback.state.assignment import gets_candidate

T = TypeVar("T")


class Answer:
    """Made by `Recorder.answer`, for one `with` or `async with`."""

    def __init__(
        self, shared: Shared, ids: Mapping[str, object], facts: Mapping[str, object]
    ) -> None:
        self._shared, self._problems = shared, shared.problems
        message = None
        with self._problems.or_lost():
            message = validated(Message, **ids)
        self._message = message
        self._ids = {name: ids[name] for name in WholeMessage.model_fields}
        self._life = life = Lifecycle(shared, message, self._problems.usable(Facts, facts))
        self._running = Running(
            shared,
            life.ledger,
            life.tools,
            life.judges,
            life.ended_at,
            life.changed,
            life.ends_after,
            life.attempt_at,
        )
        self._attempt_at: datetime | None = None
        self._chosen: dict[str, Mark | None] = {}
        self._choosing = threading.Lock()
        self._context = ExitStack()

    def choose(
        self, rollout: str, *, control: T, candidate: T, labels: GivenLabels | None = None
    ) -> T:
        """The value of this user's or conversation's arm, which stays the same within a block.

        `labels` are codes for values that are not models' ids, such as `("long", "short")`.
        """
        with self._problems.survived("choose gives control"):
            name = rollout_name(rollout)
            with self._choosing:
                if name not in self._chosen:
                    self._chosen[name] = None  # If this call fails, later ones give control too.
                    both = labels_of(control, candidate, labels, self._shared.models)
                    self._chosen[name] = self._join(name, both)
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
        if is_judging(self._running):
            return
        replies = [Reply()]  # One that cannot be read still makes the answer's cost unknown.
        try:
            with self._problems.survived("A call's response could not be read"):
                replies = replies_in(response)
        finally:
            for reply in replies:
                about = {"provider": provider, "model_id": model_id, "cost_usd": cost_usd}
                self._life.ledger.count("add", reply, about)
                cost_usd = None if cost_usd is None else 0  # It was for the whole result.
        self._changed()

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
        if is_judging(self._running):
            return chunks
        about = {"provider": provider, "model_id": model_id}
        stream = Stream(
            self._life.ledger,
            self._problems,
            about,
            partial(working_for, self._running),
            self._life.changed,
        )
        self._life.streams.append(stream)
        self._changed()
        return passed_on(chunks, stream)

    def tool_called(self, failed: bool = False) -> None:
        """It takes no name, because a tool's name can be any text."""
        if not is_judging(self._running):
            self._life.tools.by_app.append(bool(failed))
            self._changed()

    def score(self, name: str, value: SupportsFloat, version: str | int | None = None) -> None:
        """Gives this attempt a flag, or a number from 0 to 1, in the block or at any later time."""
        score = {"name": name, "value": value, "version": version, "answered_at": self._attempt_at}
        self._shared.scores.give(self._ids | score, may_be_a_batch=False)

    def failed(self) -> None:
        """Says that the user got no answer, though no exception leaves the block."""
        self._life.failed_at = time.monotonic()
        self._changed()

    def cached(self) -> None:
        """Says that the answer needed no model call, and so truly cost nothing."""
        self._life.ledger.is_cached = True
        self._changed()

    def __enter__(self) -> Self:
        if (opening := self._open()) and not writer.is_in_event_loop():
            self._shared.writer.wait(opening, writer.OPENING_SECONDS)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if closing := self._leave(error):
            closing.wait(error)

    async def __aenter__(self) -> Self:
        try:
            opening = self._open()
            if writer.is_in_event_loop():
                await self._get_ready(opening)
        except BaseException as cancellation:  # Python then runs neither the block nor its exit.
            self.__exit__(None, cancellation, None)
            raise
        return self

    async def __aexit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if closing := self._leave(error):
            await closing.wait_async(error)

    def _join(self, name: str, labels: Labels) -> Mark | None:
        if len(self._life.marks) >= MOST_MARKS:
            raise InvalidInput(f"An answer can be in at most {MOST_MARKS} rollouts.")
        chooser = self._shared.chooser
        asker = (self._message.user_id, self._message.session_id) if self._message else ()
        if mark := chooser.mark_for(chooser.state_of(name), labels, *asker):
            self._life.add_mark(mark)
        return mark

    async def _get_ready(self, opening: Write | None) -> None:
        """The rollouts are awaited here, so that `choose` does not block the event loop."""
        reading = None
        with self._problems.survived("The rollouts could not be read", may_raise=False):
            reading = self._shared.chooser.reading()
        if opening:
            await self._shared.writer.wait_async(opening, writer.OPENING_SECONDS)
        if reading and (seconds := reading.seconds_to_wait):
            await writer.pause_for(reading.done, seconds)

    def _changed(self) -> None:
        """An app can say more after the block, as from the generator that it returned."""
        if closing := self._life.changed():
            closing.wait_if_it_could_be_lost()

    def _open(self) -> Write | None:
        self._context.enter_context(in_block_of(self._running))
        for tell in self._shared.on_open:
            tell(self._running)
        opening = self._life.open()
        if message := self._message:  # A helper's scores go to the attempt that it is inside.
            attempts = (one.attempt_at(message) for one in answers_around())
            self._attempt_at = next(filter(None, attempts), None)
        return opening

    def _leave(self, error: BaseException | None) -> Closing | None:
        if patrol.took_over(lambda: self._leave(GeneratorExit())):
            return None
        self._context.close()
        return self._life.leave_block(error)
