"""What a person can do with a run, and what is refused unless they force it."""

from datetime import datetime
from typing import Literal

from response_feedback.errors import Conflict
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.messages import message_of_change
from response_feedback.rollouts.run import Run, Through
from response_feedback.rollouts.standing.harm import known_harms
from response_feedback.rollouts.wording import standing
from response_feedback.state.assignment import State

Action = Literal["pause", "resume", "advance", "keep", "roll-back"]
ALSO_SPELT: dict[str, Action] = {"rollback": "roll-back"}

MOST_CHANGES = 200  # The history is stored in the run's row.
HOW_TO_FORCE = "give `--force`, or `force` in the request's body."
_LEADS_TO: dict[Action, State] = {
    "pause": "paused",
    "resume": "running",
    "keep": "kept",
    "roll-back": "rolledBack",
}


def actions_on(run: Run, now: datetime) -> list[Action]:
    """Those that would change it. Keeping one that is kept ends its holdout."""
    is_running = run.state == "running"
    is_for_everyone = run.state == "kept" and not run.holdout_at(now)
    allowed: dict[Action, bool] = {
        "pause": is_running,
        "resume": run.state == "paused" and len(run.history) < MOST_CHANGES,
        "advance": is_running and not run.is_at_last_stage,
        "keep": not is_for_everyone and len(run.history) <= MOST_CHANGES,
        "roll-back": run.state != "rolledBack",
    }
    return [action for action, is_allowed in allowed.items() if is_allowed]


def objection_to_keeping(run: Run, check: Check | None) -> str | None:
    if run.state == "kept" and not run.holdout:
        return None
    return " ".join(harm.with_its_verdict for harm in known_harms(run, check)) or None


def by_hand(
    run: Run,
    action: Action,
    check: Check | None,
    through: Through,
    now: datetime,
    *,
    force: bool = False,
) -> Run:
    if action not in actions_on(run, now):
        if _LEADS_TO.get(action) == run.state:
            return run
        raise Conflict(f"{run.name} {_why_not(run, action)}")
    if action == "advance":
        return run.advanced("byHand", through, now)
    if action == "keep":
        run = _ready_to_keep(run, check, force=force)
    run = run.changed(_LEADS_TO[action], "byHand", through, now)
    return run.telling(message_of_change(run, check), about=run.state)


def _ready_to_keep(run: Run, check: Check | None, *, force: bool) -> Run:
    if (objection := objection_to_keeping(run, check)) and not force:
        raise Conflict(f"{run.name} was not kept. {objection} To keep it anyway, {HOW_TO_FORCE}")
    if run.swapped_to and run.tested:  # Or the next step would undo the keep.
        tested = run.tested.also_trusting(run.swapped_to)
        return run.model_copy(update={"tested": tested, "swapped_to": None})
    return run.with_tested(check.tested if check else None)


def _why_not(run: Run, action: Action) -> str:
    if len(run.history) >= MOST_CHANGES:
        return f"has been changed {MOST_CHANGES} times. Roll it back, and start it again."
    if action == "advance" and run.state == "running":
        return "has no further stage. To give everyone the candidate, keep it."
    then = "Resume it first." if run.is_open else "Start it again for a new run."
    return f"{standing(run)}. {then}"
