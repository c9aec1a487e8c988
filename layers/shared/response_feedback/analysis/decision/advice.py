"""What to do about a decision. It names no flag or field, so that any reader can follow it."""

from typing import TYPE_CHECKING

from response_feedback.analysis.dimensions import PERIOD
from response_feedback.analysis.wording import counted

if TYPE_CHECKING:
    from response_feedback.analysis.decision.models import Decision

_FOR_AN_OBSTACLE = {
    "cutShort": "Choose a later first day, or ask again in a moment.",
    "notRead": "Make the answers readable, and then ask again.",
    "notBegun": "Choose an earlier date, or come back once it has passed.",
    "filter": "Check the filters' spelling, or leave them out.",
    "unknownArm": "Check the spelling of the two sides, and the first day.",
    "closed": "Leave out the last day, so that newer answers count.",
    "stopped": "Give both sides traffic again, or choose an earlier first day.",
    "leftOut": "Give both sides the same kind of work, at the same time.",
}
# Nobody can be given "before" or "after".
_FOR_A_SPLIT = {
    "keep": "Nothing needs doing.",
    "rollBack": "Find what changed at that time, and fix it or undo it.",
}


def advice(decision: "Decision") -> str:
    if decision.decision == "wait":
        return _while_waiting(decision)
    if decision.dimension == PERIOD:
        return _FOR_A_SPLIT[decision.decision]
    if decision.decision == "keep":
        return f"Give {decision.named(decision.candidate)} to everyone."
    return f"Give everyone {decision.named(decision.control)} again."


def thumbs_alone_would_keep(decision: "Decision") -> bool:
    """Whether it waits only for answers that could not be read."""
    obstacle = decision.obstacle
    return bool(obstacle and obstacle.code == "notRead" and not decision.decide_by)


def _while_waiting(decision: "Decision") -> str:
    if thumbs_alone_would_keep(decision):
        return "Make the answers readable, or choose to let the thumbs decide alone."
    if decision.obstacle and decision.obstacle.code != "unproven":
        return _FOR_AN_OBSTACLE[decision.obstacle.code]
    if any(one.needs_a_person for one in decision.needs):
        return "Mend what a keep still needs, because more days alone are unlikely to settle it."
    days = decision.days_needed
    when = f"in about {counted(days, 'day')}" if days else "later"
    return f"Change nothing yet, and look again {when}."
