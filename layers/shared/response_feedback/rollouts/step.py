"""From a run and what was found, or what a person asks, to the next run and its message."""

from datetime import datetime
from typing import Literal, cast

from response_feedback.errors import Conflict
from response_feedback.rollouts.assessment import ENDS_AS, assess
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.run import Run, StepReason, Through
from response_feedback.rollouts.wording import (
    STATE_WORDS,
    message_of_change,
    message_without_change,
)
from response_feedback.state.assignment import State

Action = Literal["pause", "resume", "advance", "keep", "roll-back"]

MOST_CHANGES = 200  # The history is stored in the run's row.
_NEEDS_A_PERSON = ("wrongSplit", "noAnswers", "snapshot")
_LEADS_TO: dict[Action, State] = {
    "pause": "paused",
    "resume": "running",
    "keep": "kept",
    "roll-back": "rolledBack",
}


def stepped(run: Run, check: Check | None, now: datetime) -> Run:
    if not run.is_open:
        return run
    assessment = assess(run, check, now)
    is_verdict = assessment in ENDS_AS or assessment == "stagePassed"
    if assessment in _NEEDS_A_PERSON or (is_verdict and run.terms.advise):
        message = message_without_change(run, check, assessment)
        return run.telling_once_a_stage(message, about=ENDS_AS.get(assessment, assessment))
    if assessment == "stagePassed":
        return run.advanced("stagePassed", "step", now)
    if not is_verdict:
        return run
    return _told(run.changed(ENDS_AS[assessment], cast(StepReason, assessment), "step", now), check)


def actions_on(run: Run) -> list[Action]:
    """Those that would change it."""
    is_running = run.state == "running"
    allowed: dict[Action, bool] = {
        "pause": is_running,
        "resume": run.state == "paused" and len(run.history) < MOST_CHANGES,
        "advance": is_running and not run.is_at_last_stage,
        "keep": run.state != "kept" and len(run.history) <= MOST_CHANGES,
        "roll-back": run.state != "rolledBack",
    }
    return [action for action, is_allowed in allowed.items() if is_allowed]


def by_hand(run: Run, action: Action, check: Check | None, through: Through, now: datetime) -> Run:
    if _LEADS_TO.get(action) == run.state:
        return run
    if action not in actions_on(run):
        raise Conflict(f"{run.name} {_why_not(run, action)}")
    if action == "advance":
        return run.advanced("byHand", through, now)
    return _told(run.changed(_LEADS_TO[action], "byHand", through, now), check)


def _why_not(run: Run, action: Action) -> str:
    if len(run.history) >= MOST_CHANGES:
        return f"has been changed {MOST_CHANGES} times. Roll it back, and start it again."
    if action == "advance" and run.state == "running":
        return "has no further stage. To give everyone the candidate, keep it."
    then = "Resume it first." if run.is_open else "Start it again for a new run."
    return f"is {STATE_WORDS[run.state]}. {then}"


def _told(run: Run, check: Check | None) -> Run:
    return run.telling(message_of_change(run, check), about=run.state)
