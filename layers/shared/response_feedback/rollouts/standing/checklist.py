"""All that a keep needs, as a list to tick off. `conditions.py` alone says what is met."""

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.guardrails import gravest_breach
from response_feedback.analysis.wording import counted
from response_feedback.rollouts.conditions import A_WHOLE_WEEK, Condition, time_with_answers
from response_feedback.rollouts.standing.forecast import Forecast, leans_to_harm
from response_feedback.rollouts.standing.holdups import ENOUGH_ANSWERS, doubted_guardrail
from response_feedback.rollouts.standing.models import ChecklistItem
from response_feedback.rollouts.standing.progress import Progress
from response_feedback.rollouts.wording import hold_words, share_words

# In the order in which they are shown.
_LABELS: dict[Condition, str] = {
    "running": "Being judged",
    "read": "Everything read",
    "tested": "The same candidate",
    "stages": "Every stage",
    "answers": "Enough answers",
    "split": "Split as planned",
    "week": "A week of answers",
    "range": "{judge} within margin",
    "guardrails": "Guardrails hold",
    "agreement": "Judge matches users",
    "thumbs": "Thumbs not worse",
    "coverage": "Scored evenly",
    "variation": "Score varies",
}
_IF_MET: dict[Condition, str] = {
    "answers": f"Each side has had {ENOUGH_ANSWERS}.",
    "week": "Both sides have had seven days of answers.",
    "range": "Any harm is surely within the margin.",
    "agreement": "Thumbs show that the judge agrees with users.",
    "thumbs": "Thumbs do not look worse than the margin allows.",
}
_BY_WAIT: dict[str, str] = {
    "paused": "It is paused.",
    "lapsed": "It has had no whole figures for over two hours.",
    "notChecked": "It has not been judged since it was last changed.",
    "unread": "Some thumbs or answers could not be read.",
    "notRead": "Some answers could not be read.",
    "snapshot": "Some answers could not be read.",
    "untested": "The app has put another in its place.",
    "noAnswers": "No answers are coming.",
    "silent": "A side has had no answer for three days.",
}
_IF_UNMET: dict[Condition, str] = {
    "agreement": "It takes more thumbs to show that the judge agrees with users.",
    "thumbs": "Thumbs look worse than the margin allows.",
    "coverage": "The answers that have no score may be the bad ones.",
    "variation": "It hardly varies, so it cannot show harm.",
}
_DOUBTS = {
    "looksWorse": "looks too high",
    "oneSided": "is recorded on one side only",
    "unclear": "needs more answers to be sure",
    "tooFew": "has too few answers",
}
_TOO_FEW = "There are too few answers to tell."


def checklist_of(progress: Progress, forecast: Forecast) -> list[ChecklistItem]:
    # A run that was just changed is judged again long before anything else is met.
    unmet = [one for one in progress.unmet if one.wait != "notChecked"]
    if not unmet and progress.run.is_open:
        unmet = progress.unmet
    waits = {one.condition: one.wait for one in reversed(unmet)}
    usual = _usual_conditions(progress)
    return [
        ChecklistItem(
            code=code,
            label=_label(progress, code),
            met=code not in waits,
            needs_a_person=progress.run.is_open and progress.is_stuck(code),
            sentence=_sentence(progress, code, waits.get(code)),
            days_to_go=forecast.days_for(code),
        )
        for code in _LABELS
        if code in waits or code in usual
    ]


def _usual_conditions(progress: Progress) -> set[Condition]:
    """The others are hardly ever unmet, and are not worth a line until they are."""
    terms = progress.run.terms
    usual: set[Condition] = {"week", "range", "guardrails"}
    if terms.stages:
        usual |= {"stages", "answers", "split"}
    if terms.follows and terms.follows.planned_share:
        usual.add("split")
    if terms.decide_by:
        usual |= {"thumbs"} if terms.trust_score else {"thumbs", "agreement"}
    return usual


def _label(progress: Progress, code: Condition) -> str:
    return _LABELS[code].format(judge="Score" if progress.run.terms.decide_by else "Thumbs")


def _sentence(progress: Progress, code: Condition, wait: str | None) -> str:
    if wait and wait in _BY_WAIT:
        return _BY_WAIT[wait]
    match code:
        case "stages":
            return _of_stages(progress, wait)
        case "split":
            return _of_split(progress, wait)
        case "guardrails":
            return _of_guardrails(progress, wait)
        case "answers" if wait:
            return _of_answers(progress)
        case "week" if wait:
            return _of_week(progress)
        case "range" if wait:
            return _of_range(progress)
        case "agreement" if progress.is_stuck(code):
            return "The judge does not seem to agree with users."
        case "thumbs" if wait == "tooFewAnswers":
            return _TOO_FEW
        case "thumbs" if not (wait or (progress.check and progress.check.decision.difference)):
            return "There are too few thumbs to look worse."
    return _IF_UNMET[code] if wait else _IF_MET[code]


def _of_stages(progress: Progress, wait: str | None) -> str:
    run, stages = progress.run, progress.run.terms.stages
    if not wait:
        return f"It has passed its last stage, at {share_words(stages[-1])}."
    hold = f"at least {hold_words(run.terms.hold_hours)}" if run.terms.hold_hours else None
    if len(stages) == 1:
        return f"Its one stage takes {hold}."
    return f"It is at stage {run.stage} of {len(stages)}{f', and each takes {hold}' * bool(hold)}."


def _of_split(progress: Progress, wait: str | None) -> str:
    if wait:
        is_wrong = wait == "wrongSplit" and progress.is_stuck("split")
        return (
            "The candidate's share is not the planned one."
            if is_wrong
            else "It is too early to tell."
        )
    run, follows = progress.run, progress.run.terms.follows
    planned = follows.planned_share or 0 if follows else run.terms.stages[run.stage - 1]
    return f"The candidate's share fits the planned {share_words(planned)}."


def _of_answers(progress: Progress) -> str:
    if progress.has_no_answers:
        return f"None has been counted{' in this stage' * (progress.run.stage > 1)}."
    if not (traffic := progress.traffic):
        return "A side has had none."
    fewer = traffic.thinner
    return f"Each side needs {ENOUGH_ANSWERS}; one has {fewer.answers:,} from {fewer.users:,}."


def _of_week(progress: Progress) -> str:
    had = time_with_answers(progress.run, progress.check, progress.as_of) // DAY
    return f"Both sides have had answers for {had} of {counted(A_WHOLE_WEEK.days, 'day')}."


def _of_range(progress: Progress) -> str:
    run, check = progress.run, progress.check
    if not (check and check.decision.deciding_harm):
        return f"There are too few {'scores' if run.terms.decide_by else 'thumbs'} to compare."
    if check.decision.decided_by in ("thumbs", "score") and check.decision.decision == "rollBack":
        return "It is surely worse."
    if leans_to_harm(check.decision):
        return "It looks worse so far, but that may be chance."
    return "It is not yet sure that any harm is within the margin."


def _of_guardrails(progress: Progress, wait: str | None) -> str:
    if not (check := progress.check) or not check.has_both_sides:
        return _TOO_FEW
    guardrails, recent = check.decision.guardrails, check.recent_breach
    if breach := gravest_breach(guardrails) or (recent and gravest_breach(recent.guardrails)):
        return f'"{breach.label}" is breached.'
    if not wait:
        if any(one.status == "holds" for one in guardrails):
            return "Each that is tracked holds."
        return "None could be checked, so none stands in the way."
    if not (doubted := doubted_guardrail(check)):
        return "Many bad answers could not be compared."
    guardrail, hours = doubted
    lately = f" in the last {hours} hours" if hours else ""
    return f'"{guardrail.label}" {_DOUBTS[guardrail.status]}{lately}.'
