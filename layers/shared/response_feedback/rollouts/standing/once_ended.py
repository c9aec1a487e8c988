"""Where a run stands once it is kept, rolled back or undecided."""

from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.measures import measure_named
from response_feedback.analysis.wording import counted
from response_feedback.rollouts.assessment import ROLLING_BACK
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.conditions import A_WHOLE_WEEK, Condition
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.standing.checklist import checklist_of
from response_feedback.rollouts.standing.forecast import Forecast
from response_feedback.rollouts.standing.harm import harm_behind, known_harms
from response_feedback.rollouts.standing.holdups import of_stale_figures
from response_feedback.rollouts.standing.models import Lead, SideNames, Standing, Tone
from response_feedback.rollouts.standing.progress import Progress, is_stale
from response_feedback.rollouts.store import Checked
from response_feedback.rollouts.wording import (
    HAPPENED,
    SHOULD,
    day_words,
    drawn_words,
    share_words,
)

# Each completes "Its 60 days ran out".
_BEFORE_IT_COULD_BE_KEPT: dict[Condition, str] = {
    "read": "while some of its figures could not be read",
    "tested": "while the app offered another candidate",
    "stages": "before it had passed every stage",
    "answers": "before both sides had enough answers",
    "split": "while its traffic was not split as planned",
    "week": "before both sides had had seven days of answers",
    "range": "before it was sure that any harm is within the margin",
    "guardrails": "before every guardrail was sure to hold",
    "agreement": "before thumbs showed that the judge agrees with users",
    "thumbs": "while thumbs looked worse than the margin allows",
    "coverage": "while the two sides were not scored evenly",
    "variation": "while its score hardly varied",
}
_SUPERSEDED = "Nothing needs doing: a later run has taken its place."


class _Said(NamedTuple):
    reason: str
    advice: str
    tone: Tone
    lead: Lead | None = None


def standing_once_ended(checked: Checked, sides: SideNames, progress: Progress) -> Standing:
    run, now, checklist = checked.run, progress.now, []
    if run.state == "undecided":
        said, checklist = _undecided(progress, sides), checklist_of(progress, Forecast(progress))
    elif run.state == "kept":
        said = _kept(checked, sides, now)
    else:
        said = _rolled_back(checked, sides)
    happened = HAPPENED[run.state] + " by hand" * (run.history[-1].reason == "byHand")
    headline = f"{sides.subject} {happened}"
    if checked.next_from:
        if run.terms.follows and run.state in SHOULD:
            happened = SHOULD[run.state].replace("should", "was to")
        headline = f"In run {run.run}, {sides.candidate} {happened}"
        said = said._replace(advice=_SUPERSEDED, tone="neutral")
    elif run.terms.follows and run.state in SHOULD:
        headline, said = f"{sides.subject} {SHOULD[run.state]}", _left_to_you(run, said, sides, now)
    return Standing(headline=headline, **said._asdict(), checklist=checklist, days_to_go=None)


def _lead_of(check: Check | None) -> Lead | None:
    return Lead(measure=check.decision.lead_measure) if check and check.has_answers else None


def _kept(checked: Checked, sides: SideNames, now: datetime) -> _Said:
    run, check = checked.run, checked.check
    if harms := known_harms(run, checked.latest_check):
        line, lead = harms[0]
        if run.swapped_to or run.history[-1].reason != "byHand":  # No person has accepted this.
            advice = "Roll it back, because users still get it."
            return _Said(line, advice, "attention", lead)
        advice = f"Roll it back unless you accept that, because everyone gets {sides.candidate}."
        return _Said(f"A person kept it despite harm. {line}", advice, "bad", lead)
    advice = f"Nothing needs doing: everyone gets {sides.candidate}."
    if holdout := run.holdout_at(now):
        advice = (
            f"Nothing needs doing: {share_words(holdout.share)} of {drawn_words(run.terms)} stay "
            f"on {sides.control} until {day_words(holdout.until, run.terms.time_zone)}, "
            "and harm would still roll it back."
        )
    if run.untested:
        advice = "If the app still offers a candidate that was not tested, start a run for that."
    if is_stale(run, checked.latest_check, now) and not checked.next_from:
        reason, advice, _ = of_stale_figures(run, checked.latest_check)
        return _Said(reason, advice, "attention", _lead_of(check))
    if any(one.reason == "swapped" for one in run.history):
        reason = "A person kept it, though the app had put an untested model in its place."
        return _Said(reason, "Watch for incidents, as nothing proves that model safe.", "neutral")
    figures_agree = check and check.decision.decision == "keep"
    if any(one.reason == "noWorse" for one in run.history):
        if check and figures_agree:
            return _Said(check.decision.summary, advice, "good", _lead_of(check))
        return _Said("It proved no worse, but those figures could not be saved.", advice, "good")
    if check and figures_agree:
        return _Said(f"A person kept it. {check.decision.summary}", advice, "good", _lead_of(check))
    return _Said(
        "A person kept it before the figures had shown that it is safe.",
        f"Watch for incidents, because everyone gets {sides.candidate} with no proof.",
        "neutral",
        _lead_of(check),
    )


def _rolled_back(checked: Checked, sides: SideNames) -> _Said:
    run, check = checked.run, checked.latest_check
    cause, advice = run.history[-1].reason, f"Nothing needs doing: everyone gets {sides.control}."
    if cause in ROLLING_BACK:
        line, lead = harm_behind(run, check, cause)
        if cause == "swapped":
            advice = f"Everyone gets {sides.control}, so start it again to test the new model."
        elif lead and measure_named(lead.measure).unit:
            advice = f"Everyone gets {sides.control}, unless you start again with a higher limit."
        return _Said(line, advice, "bad", lead)
    if harms := known_harms(run, check):
        return _Said(f"A person rolled it back. {harms[0].line}", advice, "bad", harms[0].lead)
    if any(one.state == "kept" for one in run.history):
        reason = "It had been kept, and then a person rolled it back."
        return _Said(reason, advice, "neutral", _lead_of(checked.check))
    when = " before the figures could decide"
    if check and check.decision.decision == "keep":
        when = ", though the figures showed no harm beyond the margin"
    return _Said(f"A person rolled it back{when}.", advice, "neutral", _lead_of(check))


def _undecided(progress: Progress, sides: SideNames) -> _Said:
    run, check = progress.run, progress.check
    # What more days would not have mended is the truest cause.
    unmet = [
        one.condition for one in (*progress.stuck, *progress.unmet) if one.wait != "notChecked"
    ]
    when = _BEFORE_IT_COULD_BE_KEPT.get(unmet[0]) if unmet else None
    todo = "with more days or a wider margin"
    if run.history[-2].state == "paused":
        when, todo = "while it was paused", "if you still want to know"
    elif not check:
        when, todo = "with no figures that could be read", "once they can be"
    elif not check.has_answers and check.is_whole:
        when, todo = "with no answers", "once the app gives it answers"
    elif progress.stuck:
        todo = "once that is mended"
    gets = "Nothing has changed" if run.terms.follows else f"Everyone gets {sides.control}"
    return _Said(
        f"Its {counted(run.terms.max_days, 'day')} ran out {when or 'before it could be kept'}.",
        f"{gets}, and you can start it again {todo}.",
        "neutral",
        _lead_of(check),
    )


def _left_to_you(run: Run, said: _Said, sides: SideNames, now: datetime) -> _Said:
    """We never learn that a person has acted on a split of theirs, so we ask only for a week."""
    change = run.history[-1]
    if said.tone == "bad" and run.state == "kept":
        return said._replace(advice=f"Give everyone {sides.candidate} only if you accept that.")
    side = sides.candidate if run.state == "kept" else sides.control
    is_news = change.reason != "byHand" and now - change.at < A_WHOLE_WEEK
    return said._replace(
        advice=f"Give everyone {side} yourself if you have not, as it cannot act.",
        tone="attention" if is_news else said.tone,
    )
