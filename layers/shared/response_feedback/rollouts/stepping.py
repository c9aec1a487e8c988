"""Take one step for every rollout: read, judge, write conditionally, and send."""

from contextlib import suppress
from datetime import datetime, timedelta

from pydantic import Field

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
        step = Step(problems=list(found.unreadable))
        for stored in found.runs:
            try:
                stored = self._step(stored, step)
            except Exception as error:  # noqa: BLE001 - One rollout must not hold up the others.
                step.problems.append(f"{stored.run.name}: {cause_of(error)}")
            run = stored.run
            is_recent = self._parts.now() - run.history[-1].at <= ALARM_LASTS
            if run.terms.follows and run.state == "rolledBack" and is_recent:
                step.failed_rollouts.append(run.name)
            try:
                if tell(self._parts, stored):
                    step.sent.append(run.name)
            except Exception as error:  # noqa: BLE001
                step.problems.append(f"{run.name}: {cause_of(error)}")
        return step

    def _step(self, stored: Stored, step: Step) -> Stored:
        run, now = stored.run, self._parts.now()
        if run.state == "running":
            check: Check | None = self._check(run, now, step)
        elif run.state == "paused" and now >= run.ends_by:
            check = self._parts.store.check_on(run)
        else:
            return stored
        with suppress(Conflict):  # A person or another step got there first.
            stored = self._parts.store.update(stored, lambda latest: stepped(latest, check, now))
        if stored.run.version != run.version:
            step.changed.append(run.name)
        return stored

    def _check(self, run: Run, now: datetime, step: Step) -> Check:
        question = question_of(run, self._parts.settings, now)
        with self._parts.loader.load_run(question, question.marked, now) as (loaded, answers):
            summed, minimum_n = (
                answers and answers.summed,
                self._parts.settings.feedback_arm_minimum_n,
            )
            check = check_of(run, question, loaded, summed, now, minimum_n)
        self._parts.store.put_check(run.name, check)
        step.checked.append(run.name)
        if check.unread:
            step.problems.append(f"{run.name}: {check.unread}")
        return check
