"""The rules of a run: what a check means for it. See docs/guides/roll-out.md."""

from datetime import datetime
from typing import Literal

from response_feedback.analysis.guardrails import breaches
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.conditions import Wait, unmet_conditions
from response_feedback.rollouts.run import Run, StepReason
from response_feedback.state.assignment import State

Assessment = Literal[StepReason, Wait]
ENDS_AS: dict[Assessment, State] = {
    "guardrail": "rolledBack",
    "recentGuardrail": "rolledBack",
    "worse": "rolledBack",
    "swapped": "rolledBack",
    "noWorse": "kept",
    "timeUp": "undecided",
}
ROLLING_BACK = [assessment for assessment, state in ENDS_AS.items() if state == "rolledBack"]


def assess(run: Run, check: Check | None, now: datetime) -> Assessment:
    """The run must be open, or in its holdout."""
    if check and check.version == run.version and (harm := _harm(run, check)):
        return harm
    if run.state == "kept":
        return "holdout"
    if not (unmet := next(unmet_conditions(run, check, now), None)):
        return "noWorse"
    return "timeUp" if now >= run.ends_by else unmet.wait


def _harm(run: Run, check: Check) -> StepReason | None:
    # Guardrails do not rest on the thumbs, so they act even if some of those were not read.
    if breach := breach_in(check):
        return breach
    if is_swap_in(run, check):
        return "swapped"
    return "worse" if not check.unread and is_worse_in(run, check) else None


def breach_in(check: Check) -> StepReason | None:
    if breaches(check.decision.guardrails):
        return "guardrail"
    return "recentGuardrail" if check.recent_breach else None


def is_swap_in(run: Run, check: Check) -> bool:
    return bool(run.tested and check.latest and run.tested.swapped_to(check.latest))


def is_worse_in(run: Run, check: Check) -> bool:
    harm = check.decision.least_harm
    # The trial has proved a kept one to be within the margin, so it takes more to undo that.
    least = run.terms.guard_margin_points / 100 if run.holdout else 0
    return check.decision.decision == "rollBack" and harm is not None and harm >= least
