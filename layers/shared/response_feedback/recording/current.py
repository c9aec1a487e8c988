"""Which answer the running code is working for.

A context variable says so, except in a generator: that runs in the context of whoever pulls it,
and Starlette pulls it in a new one each time. So a block in a generator is found by its frame.
"""

import asyncio
import inspect
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from types import FrameType
from typing import NamedTuple

from response_feedback.recording.inputs import WholeMessage
from response_feedback.recording.judges import Judges
from response_feedback.recording.ledger import Ledger
from response_feedback.recording.tools import Tools

LATE_SECONDS = 60
_GENERATOR = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR


@dataclass(frozen=True, eq=False)
class Running:
    """What those who watch an answer's code need of that answer."""

    recorder: object
    ledger: Ledger
    tools: Tools
    judges: Judges
    ended_at: Callable[[], float | None]  # It gives None while the answer is open.
    on_change: Callable[[], object]
    ends_after: Callable[[Future[None]], bool]  # It gives False if it has ended already.
    attempt_at: Callable[[WholeMessage], datetime | None]
    # These places made spans while it was open.
    served_by: set[int] = field(default_factory=set)
    made_at: float = field(default_factory=time.monotonic)


@dataclass(eq=False)
class Scope:
    answer: Running | None  # A judge works for none.
    outer: "Scope | None"
    generator: int | None  # The nearest one on the stack that holds a block, by its frame's id.
    place: int  # The task or thread that entered it, by its id.
    entered_at: float = field(default_factory=time.monotonic)


class _Job(NamedTuple):
    copied: Scope | None  # What a copy of the submitter's context holds.
    meant: Scope


class _State(threading.local):
    job: _Job | None = None


_scope = ContextVar[Scope | None]("response_feedback_scope", default=None)
_in_generators: dict[int, list[Scope]] = {}
_this_thread = _State()
_open_blocks: set[int] = set()
_last_opened_at = 0.0


@contextmanager
def working_for(answer: Running | None, holder: int | None = None) -> Iterator[None]:
    scope = Scope(answer, _running_scope(), holder or _generator_on_stack(), _place())
    if holder:
        _in_generators[holder] = [*_in_generators.get(holder, ()), scope]
    try:
        with _setting(scope, is_in_generator=bool(holder)):
            yield
    finally:
        if holder and (others := [one for one in _in_generators.pop(holder) if one is not scope]):
            _in_generators[holder] = others
        # A context that was never reset would otherwise link each answer to the one before.
        while (outer := scope.outer) and outer.answer and outer.answer.ended_at() is not None:
            scope.outer = outer.outer


@contextmanager
def in_block_of(answer: Running) -> Iterator[None]:
    global _last_opened_at
    _last_opened_at = time.monotonic()
    _open_blocks.add(id(answer))
    try:
        with working_for(answer, _generator_that_enters()):
            yield
    finally:
        _open_blocks.discard(id(answer))


@contextmanager
def as_a_judge() -> Iterator[list[tuple[Running, bool]]]:
    """Gives the open answers around the code, and whether it is in the way of each."""
    around, scope, generator = [], _running_scope(), _generator_on_stack()
    while scope and scope.answer:
        is_in_its_generator = generator is not None and scope.generator == generator
        if scope.answer.ended_at() is None:
            around.append((scope.answer, is_in_its_generator or scope.place == _place()))
        scope = scope.outer
    with working_for(None, _generator_that_enters()):
        yield around


def is_judging(answer: Running) -> bool:
    """A worker that some earlier judge happened to start is no judge of this answer."""
    scope = _running_scope()
    return scope is not None and scope.answer is None and scope.entered_at >= answer.made_at


def answers_around() -> Iterator[Running]:
    """The innermost comes first. A judge has them too, though it works for none of them."""
    scope = _running_scope()
    while scope:
        if scope.answer:
            yield scope.answer
        scope = scope.outer


def running_answer(recorder: object) -> Running | None:
    """Gives that recorder's innermost answer that the running code still works for."""
    scope = _running_scope()
    while scope and scope.answer:
        if scope.answer.recorder is recorder:
            if (ended_at := scope.answer.ended_at()) is None:
                scope.answer.served_by.add(_place())
                return scope.answer
            if _was_not_waited_for(scope, scope.answer, ended_at):
                return scope.answer
        scope = scope.outer
    return None


def _was_not_waited_for(scope: Scope, answer: Running, ended_at: float) -> bool:
    """Whether this thread or task is the ended answer's own, as one that makes its title is.

    It may instead be a worker that serves every answer, so any sign of another answer says no.
    """
    if scope.place == _place() or time.monotonic() - ended_at > LATE_SECONDS:
        return False
    if _this_thread.job and _this_thread.job.meant is scope:
        return True
    may_have_moved_on = _open_blocks and _place() in answer.served_by
    return _last_opened_at < ended_at and not may_have_moved_on


def handed_over(work: Callable[..., object], *, is_job: bool) -> Callable[..., object]:
    """Makes `work` belong to the running answer, whichever thread runs it."""
    if (scope := _running_scope()) is None:
        return work
    job = _Job(_scope.get(), scope) if is_job else None

    def work_for_the_answer(*arguments: object, **options: object) -> object:
        before, _this_thread.job = _this_thread.job, job
        try:
            with _setting(scope):
                return work(*arguments, **options)
        finally:
            _this_thread.job = before

    return work_for_the_answer


@contextmanager
def _setting(scope: Scope, *, is_in_generator: bool = False) -> Iterator[None]:
    token = _scope.set(scope)
    try:
        yield
    finally:
        # A generator can end inside another answer's block, or in another context than it began in.
        if not is_in_generator or _scope.get() is scope:
            with suppress(ValueError):
                _scope.reset(token)


def _running_scope() -> Scope | None:
    scope, job = _scope.get(), _this_thread.job
    if job and scope is job.copied:  # Frameworks run a job in a copy of the submitter's context.
        scope = job.meant
    generator = _generator_on_stack()
    if generator and not (scope and scope.generator == generator):
        return _in_generators.get(generator, [scope])[-1]
    return scope


def _generator_on_stack() -> int | None:
    frame = inspect.currentframe() if _in_generators else None
    while frame and id(frame) not in _in_generators:
        frame = frame.f_back
    return id(frame) if frame else None


def _generator_that_enters() -> int | None:
    """Looks past our own frames, and past the app's context managers around the block."""
    frame = inspect.currentframe()
    while frame and _only_enters(frame):
        frame = frame.f_back
    return id(frame) if frame and frame.f_code.co_flags & _GENERATOR else None


def _only_enters(frame: FrameType) -> bool:
    if frame.f_globals.get("__name__") == "contextlib":
        return True
    if frame.f_globals.get("__package__") == __package__:
        return True
    is_driven = frame.f_back and frame.f_back.f_globals.get("__name__") == "contextlib"
    return bool(is_driven) or frame.f_code.co_name in ("__enter__", "__aenter__")


def _place() -> int:
    with suppress(RuntimeError):
        return id(asyncio.current_task() or threading.current_thread())
    return id(threading.current_thread())
