"""A run's state, what it is waiting for, and what is amiss with its app, in words."""

from collections.abc import Iterator
from datetime import datetime

from response_feedback.analysis.calendar import Calendar
from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.decision.wording import grounds, missing_sentences
from response_feedback.analysis.guardrail_wording import breach_sentences, doubt_sentences
from response_feedback.analysis.guardrails import LEAST_ANSWERS, LEAST_USERS, rates_that_look_worse
from response_feedback.analysis.score_wording import score_figures
from response_feedback.analysis.wording import figures_phrase, listed
from response_feedback.answers.marks import NO_LABEL
from response_feedback.rollouts.assessment import ENDS_AS, Assessment
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.run import LEASE, Run, Terms
from response_feedback.rollouts.tested import Tested
from response_feedback.settings import STATE_TABLE_VARIABLE
from response_feedback.state.assignment import State

_STATE_WORDS: dict[State, str] = {
    "running": "running",
    "paused": "paused",
    "kept": "kept",
    "rolledBack": "rolled back",
    "undecided": "undecided",
}
# For arms that we do not assign, and for a run that only advises.
SHOULD: dict[State, str] = {"kept": "should be kept", "rolledBack": "should be rolled back"}
ROLLING_BACK = [assessment for assessment, state in ENDS_AS.items() if state == "rolledBack"]
_ASSESSMENTS: dict[Assessment, str] = {
    **dict.fromkeys(ROLLING_BACK, "It should be rolled back."),
    "noWorse": "It should be kept.",
    "stagePassed": "It is ready for its next stage.",
    "timeUp": "Its {days} days are up.",
    "notChecked": "No step has looked at it since it last changed.",
    "paused": "It is paused, and no step looks at it.",
    "lapsed": "No step has been able to judge it since {last_step}, so everyone gets control until "
    "one can. Read the log of the function step_rollouts, or run `rollout check`.",
    "unread": "The last step could not read everything, so only a breach could change it.",
    "untested": "It is held, because the app now offers a candidate that this run never tested.",
    "hold": "It stays at this stage until it has run there for {hold}.",
    "quietDays": "It stays at this stage until both sides have had answers there for {hold}.",
    "noAnswers": "No answer in this stage carries its mark. Check that the app calls choose with "
    f"this name, that it has {STATE_TABLE_VARIABLE} and may read that table, and any filters.",
    "silent": "It is held, because a side has had no answer since {last_answer}. "
    "Only days on which both sides have answers count.",
    "wrongSplit": "It is held until its traffic splits as planned.",
    "tooFewAnswers": f"Each side needs {LEAST_ANSWERS} answers from {LEAST_USERS} users "
    "in this stage.",
    "looksWorse": "It is held until it is clear whether a guardrail is breached.",
    "firstWeek": "{judge} keep. It is kept once both sides have had seven days of answers.",
    "notRead": "It stays at this stage, because not all of its answers could be read.",
    "snapshot": "The thumbs say keep, but not all of its answers could be read. "
    "Its guardrails wait for a usable snapshot.",
    "thumbs": "It waits for the thumbs to decide.",
    "unproven": "The thumbs say keep. It is kept once every guardrail holds.",
    "score": "It waits for the score to decide.",
    "holdout": "The rest stay on control until {holdout_end}, and harm can still roll it back.",
}
_SPLITS_CONVERSATIONS = (
    "To split by conversation, the app must be on 0.4.0 or later, and give the arm route a "
    "sessionId if it calls that."
)


def state_words(run: Run) -> str:
    return words_for(run.state, run.terms)


def words_for(state: State, terms: Terms) -> str:
    words = _STATE_WORDS[state]
    return SHOULD.get(state, words) if terms.follows else words


def standing(run: Run) -> str:
    """This completes a sentence whose subject is the run."""
    words = state_words(run)
    return words if words in SHOULD.values() else f"is {words}"


def share_words(share: float) -> str:
    return f"{round(share * 100, 4):g}%"


def drawn_words(terms: Terms) -> str:
    return f"{terms.split_by}s"


def hold_words(hours: float) -> str:
    amount, unit = (hours / 24, "day") if hours and hours % 24 == 0 else (hours, "hour")
    return f"{amount:.3g} {unit}{'s' * (amount != 1)}"


def time_words(at: datetime, zone: str) -> str:
    return f"{Calendar(zone).local(at):%Y-%m-%d %H:%M %Z}"


def tested_phrase(tested: Tested | None) -> str | None:
    if not (names := tested.names if tested else {}):
        return None
    return f"{names.get('candidate', 'candidate')} against {names.get('control', 'control')}"


def assessment_sentence(run: Run, assessment: Assessment, check: Check | None) -> str:
    if assessment == "snapshot" and run.terms.decide_by:
        return "Not all of its answers could be read. Its score waits for a usable snapshot."
    if assessment == "noAnswers" and run.terms.follows:
        return "A side or a filter matches no answer. Check their spelling, and the dimension."
    times = {
        "last_step": run.lease_until and run.lease_until - LEASE,
        "last_answer": check.activity.last_at if check else None,
        "holdout_end": run.holdout.until if run.holdout else None,
    }
    sentence = _ASSESSMENTS[assessment].format(
        judge=f"The score {run.terms.decide_by} says" if run.terms.decide_by else "The thumbs say",
        days=run.terms.max_days,
        hold=hold_words(run.terms.hold_hours),
        **{name: time_words(at, run.terms.time_zone) for name, at in times.items() if at},
    )
    doubts = _doubts_in(check) if check and assessment == "looksWorse" else []
    if check and assessment == "score":
        return " ".join(missing_sentences(check.decision))
    if assessment == "noAnswers" and run.split_by == "conversation":
        doubts = [_SPLITS_CONVERSATIONS]
    return " ".join([sentence, *doubts])


def breaches_in(check: Check) -> list[str]:
    """These are of the whole window if that has a breach, or else of its last hours."""
    decision = check.decision
    whole = breach_sentences(decision.guardrails, "It", decision.named(decision.control))
    return whole or recent_breach_sentences(check)


def recent_breach_sentences(check: Check) -> list[str]:
    if not (recent := check.recent_breach):
        return []
    subject = f"In the last {recent.hours} hours it"
    return breach_sentences(
        recent.guardrails, subject, check.decision.named(check.decision.control)
    )


def later_harm_sentence(run: Run, cause: str, check: Check | None) -> str | None:
    """The whole trial's figures can still say keep, and this is what overrules them."""
    if cause == "swapped":
        return swap_sentence(run) if run.swapped_to else "Another model took the candidate's place."
    if cause == "byHand" and run.state == "rolledBack" and run.holdout:
        return "It had been kept, and then a person rolled it back."
    if cause not in ROLLING_BACK:
        return None
    opening = "It had been kept, and harm showed in its holdout. " if run.holdout else ""
    if check and cause == "recentGuardrail" and (recent := recent_breach_sentences(check)):
        return opening + " ".join(recent)
    if check and check.decision.decision == "rollBack":
        return opening + grounds(check.decision) if opening else None
    harm = (
        f"It was {'judged' if run.terms.decide_by else 'rated'} worse"
        if cause == "worse"
        else "It breached a guardrail"
    )
    return f"{opening}{harm}, at a step whose figures could not be saved."


def figures_sentence(decision: Decision) -> str:
    """It gives the figures with no verdict, because a holdout has rules of its own."""
    sides = decision.of_candidate, decision.of_control
    of_thumbs = figures_phrase(*sides, decision.difference, (), decision.warnings)
    score = decision.deciding_score
    of_score = f"By the score {score.id.text}: {score_figures(score)}. " if score else ""
    return f"{of_score}By the thumbs: {of_thumbs}."


def untested_sentence(run: Run, label: str) -> str:
    offered, *tried = (
        "a value with no label" if one == NO_LABEL else one for one in (label, *run.labels)
    )
    return (
        f"The app has offered {offered} as the candidate, but this run tested {listed(tried)}. "
        "Such answers get control, and are on neither side."
    )


def swap_sentence(run: Run) -> str:
    tried = listed(run.tested.candidate.models) if run.tested else "another model"
    return f"Most of the candidate's users now get {run.swapped_to}, but this run tested {tried}."


def warnings_about_the_app(run: Run) -> Iterator[str]:
    yield from (untested_sentence(run, label) for label in run.untested)
    if run.swapped_to:
        yield swap_sentence(run)
    if run.has_old_app:
        yield (
            "Some of its answers come from an app that is still on 0.3.0. That app gives the "
            "candidate even while no step can judge it, keeps no holdout, checks no label, and "
            "does not record how answers ended. Upgrade it."
        )


def _doubts_in(check: Check) -> list[str]:
    control = check.decision.named(check.decision.control)
    if whole := rates_that_look_worse(check.decision.guardrails):
        return list(doubt_sentences(whole, control))
    for recent in check.recent:
        if looks_worse := rates_that_look_worse(recent.guardrails):
            opening = f"These figures are of the last {recent.hours} hours."
            return [opening, *doubt_sentences(looks_worse, control)]
    return []
