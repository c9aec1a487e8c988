"""The `with` block around one answer. docs/reference/python.md says what it promises."""

import asyncio
import time
import uuid
from collections.abc import Mapping
from concurrent.futures import CancelledError, wait
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Self, TypeVar

from response_feedback.answers.marks import MOST_MARKS, Mark, rollout_name
from response_feedback.answers.turn_facts import Outcome
from response_feedback.api.inputs import validated
from response_feedback.errors import InvalidInput
from response_feedback.recording import writes
from response_feedback.recording.choosing import Chooser
from response_feedback.recording.cost_row import Spent, cost_row
from response_feedback.recording.inputs import AboutCall, Facts, Message
from response_feedback.recording.problems import Problems
from response_feedback.recording.responses import model_and_usage
from response_feedback.recording.rows import AnswerRow
from response_feedback.state.assignment import gets_candidate
from response_feedback.table.table import Table

if TYPE_CHECKING:
    from response_feedback.recording.prices import Prices

T = TypeVar("T")

_NOT_RECORDED = "An answer is not recorded"
_START_NOT_RECORDED = "An answer's start is not recorded"


class Answer:
    """Made by `Recorder.answer`, for one `with` or `async with`."""

    def __init__(
        self,
        table: Table,
        prices: "Prices",
        problems: Problems,
        chooser: Chooser,
        ids: Mapping[str, object],
        facts: Mapping[str, object],
    ) -> None:
        self._table = table
        self._prices = prices
        self._problems = problems
        self._chooser = chooser
        self._chosen: dict[str, Mark | None] = {}
        self._message: Message | None = None
        with problems.survived(_NOT_RECORDED):
            self._message = validated(Message, **ids)
        self._facts = problems.usable(Facts, facts)
        self._calls: list[Spent] = []
        self._tools_failed: list[bool] = []
        self._row: AnswerRow | None = None
        self._opened_at = 0.0
        self._closing: writes.Write | None = None

    def choose(self, rollout: str, *, control: T, candidate: T) -> T:
        """The value of this user's arm. Asked again in the same block, it gives the same arm."""
        with self._problems.survived("choose gives control"):
            name = rollout_name(rollout)
            if name not in self._chosen:
                if len(self._marks()) >= MOST_MARKS:
                    raise InvalidInput(f"An answer can be in at most {MOST_MARKS} rollouts.")
                user_id = self._message.user_id if self._message else None
                self._chosen[name] = self._chooser.mark_for(name, user_id)
                self._write_again_if_closed()
            return candidate if gets_candidate(self._chosen[name]) else control
        return control

    def add(
        self,
        response: object,
        provider: str | None = None,
        model_id: str | None = None,
        cost_usd: float | Decimal | None = None,
    ) -> None:
        """Count one model call, from its response or the end of its stream."""
        spent = Spent()  # What is known so far, should the next step fail.
        try:
            given = {"provider": provider, "model_id": model_id, "cost_usd": cost_usd}
            call = self._problems.usable(AboutCall, given)
            spent = Spent(call.model_id or self._facts.model_id, cost_usd=call.cost_usd)
            with self._problems.survived("A call's response could not be read"):
                model, usage = model_and_usage(response)
                named = self._problems.usable(AboutCall, {"model_id": call.model_id or model})
                spent = spent._replace(model=named.model_id or spent.model)
                call = call.model_copy(update={"model_id": spent.model})
                at = self._facts.answered_at or self._table.now()
                spent = self._prices.spent_on(call, usage, at)
        finally:
            self._calls.append(spent)
        self._write_again_if_closed()

    def tool_called(self, failed: bool = False) -> None:
        """It takes no name, because a tool's name can be any text."""
        self._tools_failed.append(bool(failed))
        self._write_again_if_closed()

    def __enter__(self) -> Self:
        if (opening := self._open()) and not writes.is_in_event_loop():
            wait([opening], writes.OPENING_SECONDS)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if not (closing := self._close(error)):
            return
        if writes.is_in_event_loop():
            self._log_if_it_fails(closing)
        else:
            self._finish(closing, writes.CLOSING_SECONDS, error)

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
        if not (closing := self._close(error)):
            return None
        if not writes.is_in_event_loop():  # It runs under another library than asyncio.
            return self._log_if_it_fails(closing)
        try:
            await writes.pause_for(closing, writes.CLOSING_SECONDS)
        except asyncio.CancelledError:
            self._log_if_it_fails(closing)
            # Some servers cancel every await of a request that has ended. The first one goes on.
            if not isinstance(error, asyncio.CancelledError):
                raise
        else:
            self._finish(closing, 0, error)

    async def _get_ready(self, opening: writes.Write | None) -> None:
        """The rollouts are awaited here, so that `choose` does not block the event loop."""
        reading = None
        with self._problems.survived("The rollouts could not be read", may_raise=False):
            reading = self._chooser.reading()
        if opening:
            await writes.pause_for(opening, writes.OPENING_SECONDS)
        if reading and (seconds := reading.seconds_to_wait):
            await writes.pause_for(reading.done, seconds)

    def _marks(self) -> list[Mark]:
        return [mark for mark in list(self._chosen.values()) if mark]

    def _open(self) -> writes.Write | None:
        """Returns the session's write, without which a first thumb would be refused."""
        self._opened_at = time.monotonic()
        if self._message is None:
            return None
        # If this fails, the closing write makes up for it, or says that it could not.
        with self._problems.survived(_START_NOT_RECORDED, may_raise=False):
            at = self._facts.answered_at or self._table.now()
            self._row = AnswerRow(self._table, self._message, uuid.uuid4().hex, at)
            so_far = self._facts.model_copy(update={"outcome": None})
            row = cost_row(self._message, so_far, None, is_attempt=True)
            opening = writes.start(self._row.make_session)
            writes.start(partial(self._row.announce, row))
            return opening
        return None

    def _close(self, error: BaseException | None) -> writes.Write | None:
        took_ms = round((time.monotonic() - self._opened_at) * 1000)
        ending: dict[str, object] = {
            "outcome": _outcome(error) or self._facts.outcome or "completed"
        }
        if self._facts.duration_ms is None:
            ending["duration_ms"] = took_ms
        self._facts = self._facts.model_copy(update=ending)
        return self._write(may_raise=error is None)

    def _write(self, *, may_raise: bool) -> writes.Write | None:
        if self._message is None or self._row is None:
            return None
        with self._problems.survived(_NOT_RECORDED, may_raise=may_raise):
            tools = {"tool_calls": len(self._tools_failed), "tool_errors": sum(self._tools_failed)}
            facts = self._facts.model_copy(update=tools if self._tools_failed else None)
            calls, marks = self._calls.copy(), self._marks()
            row = cost_row(self._message, facts, calls, is_attempt=True, marks=marks)
            self._closing = writes.start(partial(self._row.write, row), after=self._closing)
            return self._closing
        return None

    def _write_again_if_closed(self) -> None:
        """A stream can outlive the block that began it."""
        if self._closing and (write := self._write(may_raise=False)):
            self._log_if_it_fails(write)

    def _finish(self, write: writes.Write, seconds: float, error: BaseException | None) -> None:
        # Even when strict, ours never takes the place of the app's own exception.
        with self._problems.survived(_NOT_RECORDED, may_raise=error is None):
            writes.finish(write, seconds)

    def _log_if_it_fails(self, write: writes.Write) -> None:
        def check(_: writes.Write) -> None:
            with self._problems.survived(_NOT_RECORDED, may_raise=False):
                write.result()

        write.add_done_callback(check)


def _outcome(error: BaseException | None) -> Outcome | None:
    if error is None:
        return None
    # A cancellation, a closed generator and Ctrl+C are not Exceptions, except in a thread pool.
    is_fault = isinstance(error, Exception) and not isinstance(error, CancelledError)
    return "error" if is_fault else "stopped"
