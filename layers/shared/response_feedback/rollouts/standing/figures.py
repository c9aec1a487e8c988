"""A check's figures as a rollout shows them, without what is untrue of it or said too soon."""

from datetime import datetime

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.models import Caution, Saving
from response_feedback.rollouts.check import Check, StageTraffic
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.standing.progress import Progress


def shown_decision(run: Run, check: Check) -> Decision:
    decision = check.decision
    warnings = [one for one in decision.warnings if _is_worth_a_warning(one, run, check)]
    saving = decision.saving and _at_its_share(decision.saving, run, decision)
    return decision.model_copy(update={"warnings": warnings, "saving": saving})


def shown_traffic(progress: Progress, of_trial: Check | None) -> StageTraffic | None:
    traffic = of_trial.traffic_in_stage(progress.run) if of_trial else None
    if traffic and progress.run.is_open and not progress.is_stuck("split"):
        return traffic.model_copy(update={"wrong_split": None})
    return traffic


def _at_its_share(saving: Saving, run: Run, decision: Decision) -> Saving:
    """A decision goes by the last week's share, which a new stage or state has left behind."""
    if run.state != "running":
        ended_on = datetime.fromisoformat(decision.window.end).date()
        return saving.model_copy(update={"pace_until": ended_on})
    if not (run.stage > 1 and saving.per_month_if_all_usd):
        return saving
    usd = round(saving.per_month_if_all_usd * run.terms.stages[run.stage - 1], 2)
    return saving.model_copy(update={"per_month_usd": usd})


def _is_worth_a_warning(caution: Caution, run: Run, check: Check) -> bool:
    """An open run's reason and checklist already say what has no answers, and a wrong split."""
    decision = check.decision
    match caution.code:
        case "cutShort" | "notRead":
            return True
        case "snapshot":  # It matters only if answers went unread, and that is not already said.
            unread = check.answers_unread
            return not decision.completeness or bool(unread and caution.sentence not in unread)
        case "unknownArm" | "filter":
            return False
        case "split":
            return run.state in ("kept", "rolledBack")
        case "beforeAfter":  # Sides that we draw run together, however sparse their thumbs.
            return bool(run.terms.follows and decision.difference)
        case "leftOut":
            return bool(decision.difference) or check.at - run.judged_from >= DAY
    return check.has_answers
