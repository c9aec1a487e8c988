"""A run's messages, and what it is waiting for, in words."""

from collections.abc import Iterator

from response_feedback.analysis.decision.wording import dollar_sentences, grounds
from response_feedback.analysis.guardrails import LEAST_ANSWERS, LEAST_USERS, breach_sentences
from response_feedback.analysis.wording import printable, quoted
from response_feedback.messages.formats import Message
from response_feedback.rollouts.assessment import ENDS_AS, Assessment
from response_feedback.rollouts.check import Check, Recent
from response_feedback.rollouts.run import Run
from response_feedback.settings import STATE_TABLE_VARIABLE
from response_feedback.state.assignment import State

STATE_WORDS: dict[State, str] = {
    "running": "running",
    "paused": "paused",
    "kept": "kept",
    "rolledBack": "rolled back",
    "undecided": "undecided",
}
_HAPPENED: dict[State, str] = {
    "running": "was resumed",
    "paused": "was paused",
    "kept": "was kept",
    "rolledBack": "was rolled back",
    "undecided": "ended undecided",
}
# For arms that we do not assign, and for a run that only advises.
_SHOULD: dict[State, str] = {"kept": "should be kept", "rolledBack": "should be rolled back"}
_ROLLING_BACK = [assessment for assessment, state in ENDS_AS.items() if state == "rolledBack"]
_HEADLINES: dict[Assessment, str] = {
    **dict.fromkeys(_ROLLING_BACK, _SHOULD["rolledBack"]),
    "noWorse": _SHOULD["kept"],
    "stagePassed": "is ready for its next stage",
    "timeUp": "has run out of time",
    "wrongSplit": "is held by a wrong split",
    "noAnswers": "has had no answers",
    "snapshot": "cannot be kept until its answers can be read",
}
_ASSESSMENTS: dict[Assessment, str] = {
    **dict.fromkeys(_ROLLING_BACK, "It should be rolled back."),
    "noWorse": "It should be kept.",
    "stagePassed": "It is ready for its next stage.",
    "timeUp": "Its {days} days are up.",
    "notChecked": "No step has looked at it since it last changed.",
    "paused": "It is paused, and no step looks at it.",
    "unread": "The last step could not read everything, so it did nothing.",
    "hold": "It stays at this stage until it has run there for {hold}.",
    "noAnswers": "No answer in this stage carries its mark. Check that the app calls choose with "
    f"this name, that it has {STATE_TABLE_VARIABLE} and may read that table, and any filters.",
    "wrongSplit": "It is held until its traffic splits as planned.",
    "tooFewAnswers": f"Each side needs {LEAST_ANSWERS} answers from {LEAST_USERS} users "
    "in this stage.",
    "firstWeek": "The thumbs say keep. It is kept once it has run for seven days.",
    "notRead": "It stays at this stage, because not all of its answers could be read.",
    "snapshot": "The thumbs say keep, but not all of its answers could be read. "
    "Its guardrails wait for a usable snapshot.",
    "thumbs": "It waits for the thumbs to decide.",
}


def share_words(share: float) -> str:
    return f"{round(share * 100, 4):g}%"


def hold_words(hours: float) -> str:
    amount, unit = (hours / 24, "day") if hours and hours % 24 == 0 else (hours, "hour")
    return f"{amount:.3g} {unit}{'s' * (amount != 1)}"


def assessment_sentence(run: Run, assessment: Assessment) -> str:
    if assessment == "noAnswers" and run.terms.follows:
        return "A side or a filter matches no answer. Check their spelling, and the dimension."
    return _ASSESSMENTS[assessment].format(
        days=run.terms.max_days, hold=hold_words(run.terms.hold_hours)
    )


def recent_breach_sentences(recent: list[Recent], control: str) -> list[str]:
    """Of the longest stretch that has a breach."""
    each = (
        breach_sentences(one.guardrails, f"In the last {one.hours} hours it", quoted(control))
        for one in recent
    )
    return next(filter(None, each), [])


def message_of_change(run: Run, check: Check | None) -> Message:
    """`run` is as the change left it."""
    change, happened = run.history[-1], _HAPPENED[run.state]
    headline = _SHOULD.get(run.state, happened) if run.terms.follows else happened
    opening = [f"{run.name} {headline}.", _effect(run)]
    if change.reason == "byHand":
        opening.insert(1, f"A person did this, through the {change.through}.")
    if change.reason == "timeUp":
        opening.insert(1, assessment_sentence(run, "timeUp"))
    closing = []
    if change.reason == "worse" and check and _may_be_within_margin(check):
        closing = [
            f"The harm may still be within the margin of {run.terms.margin_points:g} points. "
            f"To keep it after all: response-feedback rollout keep {run.name}"
        ]
    figures = _figures(check, change.reason, goes_back=run.state == "rolledBack")
    return _message(f"{run.name} {headline}", opening, *figures, closing)


def message_without_change(run: Run, check: Check | None, assessment: Assessment) -> Message:
    headline = f"{run.name} {_HEADLINES[assessment]}"
    if assessment == "noAnswers":
        return _message(headline, [f"{headline}.", assessment_sentence(run, assessment)])
    if assessment == "snapshot" and check:
        return _message(headline, [f"{headline}.", grounds(check.decision)])
    opening = [f"{headline}.", "It only advises, so nothing has changed."]
    if assessment == "wrongSplit" and check:
        warned = (one.sentence for one in check.decision.warnings if one.code == "split")
        opening[1] = (check.stage and check.stage.wrong_split) or next(warned)
    closing = []
    if assessment == "worse" and check and _may_be_within_margin(check):
        closing = ["The harm may still be within the margin."]
    figures = _figures(check, assessment, goes_back=assessment in _ROLLING_BACK)
    return _message(headline, opening, *figures, closing)


def _effect(run: Run) -> str:
    if follows := run.terms.follows:
        arm = {"kept": follows.candidate, "rolledBack": follows.control}.get(run.state)
        todo = f" Give everyone {quoted(arm)} yourself." if arm else ""
        return f"Something else splits its users, so this service cannot act.{todo}"
    if run.state == "running":
        return f"{share_words(run.share or 0)} of users get the candidate again."
    return f"Everyone now gets {'the candidate' if run.state == 'kept' else 'control'}."


def _figures(check: Check | None, cause: str, *, goes_back: bool) -> Iterator[list[str]]:
    """The evidence, and then the dollars."""
    if check is None:
        yield ["No step has looked at it yet, so it has no figures and no dollars."]
        return
    decision = check.decision
    if cause == "recentGuardrail":
        yield recent_breach_sentences(check.recent, decision.control)
    else:
        is_old = cause in ("byHand", "timeUp")
        yield [f"As of {check.at:%Y-%m-%d %H:%M} UTC:" * is_old, grounds(decision)]
    yield [*dollar_sentences(decision, goes_back=goes_back), decision.price_note or ""]
    doubts = ("leftOut", "unpriced", "mixedModels", "ratedShare")
    yield [f"Warning: {one.sentence}" for one in decision.warnings if one.code in doubts]


def _may_be_within_margin(check: Check) -> bool:
    gap = check.decision.difference
    return gap is not None and gap.low * 100 <= check.decision.margin_points


def _message(subject: str, *paragraphs: list[str]) -> Message:
    joined = (printable(" ".join(filter(None, sentences))) for sentences in paragraphs)
    return Message(subject=subject, body="\n\n".join(filter(None, joined)))
