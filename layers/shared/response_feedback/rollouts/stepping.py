"""Take one step for every rollout: read, judge, write conditionally, and send."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from functools import cache

from pydantic import Field

from response_feedback.analysis.load.relation import Relation
from response_feedback.analysis.load.window import window_on
from response_feedback.errors import Conflict
from response_feedback.model import Output
from response_feedback.observability import cause_of
from response_feedback.rollouts.check import Check, check_of
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.step import stepped
from response_feedback.rollouts.store import Everything, Stored
from response_feedback.rollouts.telling import tell
from response_feedback.rollouts.terms import question_of

# Long enough for an alarm to be seen, and short enough not to block the deployment that mends it.
ALARM_LASTS = timedelta(hours=1)


class Step(Output):
    checked: list[str] = Field(default_factory=list)
    changed: list[str] = Field(default_factory=list)
    sent: list[str] = Field(default_factory=list)
    failed_rollouts: list[str] = Field(
        default_factory=list, description="Followed, and rolled back within the last hour."
    )
    problems: list[str] = Field(default_factory=list)


class Stepper:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def take(self, found: Everything) -> Step:
        step, now = Step(problems=list(found.unreadable)), self._parts.now()
        running = [stored.run for stored in found.runs if stored.run.state == "running"]
        with ExitStack() as reading:
            # One read serves every run, and none is made if nothing is running.
            relation = cache(lambda: reading.enter_context(self._parts.read(running, now)))
            for stored in found.runs:
                try:
                    stored = self._step(stored, relation, now, step)
                except Exception as error:  # noqa: BLE001 - One must not hold up the others.
                    step.problems.append(f"{stored.run.name}: {cause_of(error)}")
                self._tell(stored, step)
        return step

    def _step(
        self, stored: Stored, relation: Callable[[], Relation], now: datetime, step: Step
    ) -> Stored:
        run = stored.run
        if run.state == "running":
            check: Check | None = self._check(run, relation(), now, step)
        elif run.state == "paused" and now >= run.ends_by:
            check = self._parts.store.check_on(run)
        else:
            return stored
        with suppress(Conflict):  # A person or another step got there first.
            stored = self._parts.store.update(stored, lambda latest: stepped(latest, check, now))
        if stored.run.version != run.version:
            step.changed.append(run.name)
        return stored

    def _check(self, run: Run, relation: Relation, now: datetime, step: Step) -> Check:
        settings = self._parts.settings
        question = question_of(run, settings, now)
        with window_on(relation, question, question.span(now)) as loaded:
            check = check_of(run, question, loaded, now, settings.feedback_arm_minimum_n)
        self._parts.store.put_check(run.name, check)
        step.checked.append(run.name)
        # A host's answers are often unread for want of a sweep, which is no fault of the step's.
        if unread := check.unread or (check.answers_unread if question.marked else None):
            step.problems.append(f"{run.name}: {unread}")
        return check

    def _tell(self, stored: Stored, step: Step) -> None:
        run = stored.run
        is_recent = self._parts.now() - run.history[-1].at <= ALARM_LASTS
        if run.terms.follows and run.state == "rolledBack" and is_recent:
            step.failed_rollouts.append(run.name)
        try:
            if tell(self._parts, stored):
                step.sent.append(run.name)
        except Exception as error:  # noqa: BLE001
            step.problems.append(f"{run.name}: {cause_of(error)}")
