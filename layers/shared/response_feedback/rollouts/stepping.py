"""Take one step for every rollout: read, judge, write conditionally, and send."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from functools import cache, partial
from typing import NamedTuple

from pydantic import Field

from response_feedback.analysis.load.relation import Relation
from response_feedback.analysis.load.window import window_on
from response_feedback.answers.calls import Call
from response_feedback.errors import Conflict
from response_feedback.model import Output
from response_feedback.observability import cause_of
from response_feedback.rollouts.check import Check, check_of
from response_feedback.rollouts.marked_answers import LATEST_WITHIN, latest_among
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.step import looked_at_after_keep, stepped
from response_feedback.rollouts.store import Everything, Stored
from response_feedback.rollouts.telling import tell
from response_feedback.rollouts.terms import judging_start, question_of
from response_feedback.snapshot.writes import INDEX_LAG
from response_feedback.table.answer_index import latest_calls

# Long enough for an alarm to be seen, and short enough not to block the deployment that mends it.
ALARM_LASTS = timedelta(hours=1)
# A kept rollout stays for years, so a step reads only so many of the app's rows for all of them.
CALLS_AFTER_A_KEEP = 400


class Step(Output):
    checked: list[str] = Field(default_factory=list)
    changed: list[str] = Field(default_factory=list)
    sent: list[str] = Field(default_factory=list)
    failed_rollouts: list[str] = Field(
        default_factory=list,
        description="Followed, and found in the last hour to need rolling back.",
    )
    problems: list[str] = Field(default_factory=list)


class _Reads(NamedTuple):
    """Each serves every run, and is made only if one needs it."""

    relation: Callable[[], Relation]
    latest_calls: Callable[[], list[Call]]


class Stepper:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def take(self, found: Everything) -> Step:
        parts, now = self._parts, self._parts.now()
        step = Step(problems=list(found.unreadable))
        judged = [stored.run for stored in found.runs if stored.run.is_judged(now)]
        start = min((judging_start(run, now) for run in judged), default=now)
        newest = parts.loader.table, now - LATEST_WITHIN, now + INDEX_LAG, CALLS_AFTER_A_KEEP
        with ExitStack() as reading:
            reads = _Reads(
                cache(lambda: reading.enter_context(parts.read(judged, start, now))),
                cache(lambda: latest_calls(*newest)),
            )
            for stored in found.runs:
                with _noting_problems(stored.run, step):
                    stored = self._step(stored, reads, now, step)
                self._tell(stored, step)
        return step

    def _step(self, stored: Stored, reads: _Reads, now: datetime, step: Step) -> Stored:
        run, store = stored.run, self._parts.store
        change: Callable[[Run], Run]
        if run.is_judged(now):
            change = partial(stepped, check=self._check(run, reads, now, step), now=now)
        elif run.state == "paused" and now >= run.ends_by:
            change = partial(stepped, check=store.checked(run).check, now=now)
        elif run.state == "kept" and run.tested:
            latest = latest_among(reads.latest_calls(), run)
            change = partial(looked_at_after_keep, latest=latest, now=now)
        else:
            return stored
        with suppress(Conflict):  # A person or another step got there first.
            stored = store.update(stored, change)
        if stored.run.version != run.version:
            step.changed.append(run.name)
        return stored

    def _check(self, run: Run, reads: _Reads, now: datetime, step: Step) -> Check | None:
        """It gives what was found even if that cannot be saved, because harm must be acted on."""
        settings, check = self._parts.settings, None
        with _noting_problems(run, step):
            question = question_of(run, settings, now)
            with window_on(reads.relation(), question, question.span(now)) as loaded:
                check = check_of(run, question, loaded, now, settings.feedback_arm_minimum_n)
            # A host's answers are often unread for want of a sweep, which is not the step's fault.
            if unread := check.unread or (check.answers_unread if question.marked else None):
                step.problems.append(f"{run.name}: {unread}")
            self._parts.store.put_check(run, check)
            step.checked.append(run.name)
        return check

    def _tell(self, stored: Stored, step: Step) -> None:
        run = stored.run
        is_recent = self._parts.now() - run.history[-1].at <= ALARM_LASTS
        if run.terms.follows and run.state == "rolledBack" and is_recent:
            step.failed_rollouts.append(run.name)
        with _noting_problems(run, step):
            if tell(self._parts, stored):
                step.sent.append(run.name)


@contextmanager
def _noting_problems(run: Run, step: Step) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - One must not hold up the others.
        step.problems.append(f"{run.name}: {cause_of(error)}")
