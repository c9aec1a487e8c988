"""Where a running or paused run stands."""

from response_feedback.analysis.wording import counted
from response_feedback.rollouts.assessment import ENDS_AS, ROLLING_BACK
from response_feedback.rollouts.standing.checklist import checklist_of
from response_feedback.rollouts.standing.forecast import Forecast
from response_feedback.rollouts.standing.harm import harm_behind, known_harms
from response_feedback.rollouts.standing.holdups import (
    HEADLINES,
    NOTHING_TO_DO,
    Holdup,
    holdup,
    of_one_side,
    of_stale_figures,
    one_sided_guardrail,
)
from response_feedback.rollouts.standing.models import Lead, SideNames, Standing, Tone
from response_feedback.rollouts.standing.progress import Progress
from response_feedback.rollouts.wording import day_words, drawn_words, share_words

_BY_ITSELF = "Nothing needs doing: {} by itself within 15 minutes."


def standing_while_open(progress: Progress, sides: SideNames) -> Standing:
    check, forecast = progress.check, Forecast(progress)
    headline, (reason, advice, lead), tone = _said(progress, sides, forecast)
    if check and check.has_answers and progress.assessment != "swapped":
        lead = lead or Lead(measure=check.decision.lead_measure)
    return Standing(
        headline=headline,
        reason=reason,
        advice=advice,
        tone=tone,
        lead=lead,
        checklist=checklist_of(progress, forecast),
        days_to_go=forecast.days_to_keep,
    )


def _said(progress: Progress, sides: SideNames, forecast: Forecast) -> tuple[str, Holdup, Tone]:
    run, assessment, stuck = progress.run, progress.assessment, progress.stuck
    is_verdict = assessment in (*ENDS_AS, "stagePassed")
    is_stale = any(one.wait == "lapsed" for one in stuck) and assessment not in ROLLING_BACK
    if is_verdict and not is_stale:
        tone: Tone = "bad" if assessment in ROLLING_BACK else "waiting"
        headline = f"{sides.subject} {HEADLINES[assessment]}"
        return headline, _of_verdict(progress, sides), "attention" if run.terms.advise else tone
    if stuck:
        return _stuck_headline(progress, sides), _of_what_is_stuck(progress), "attention"
    if progress.has_no_answers:
        headline, said = "Waiting for answers", _of_first_answers(progress)
    else:
        headline, said = _trying(progress, sides), holdup(run, progress.check, assessment)
    return headline, said._replace(advice=_advice(progress, said, forecast)), "waiting"


def _stuck_headline(progress: Progress, sides: SideNames) -> str:
    run, wait = progress.run, progress.stuck[0].wait
    if wait == "silent":
        return "A side has stopped getting answers"
    if wait == "noAnswers":
        has_some = run.terms.follows and progress.check and progress.check.has_answers
        return "A side has had no answers" if has_some else "No answers are arriving"
    if wait == "lapsed" and not run.has_lapsed(progress.now):
        return f"{sides.subject} has no new figures"
    return f"{sides.subject} {HEADLINES.get(wait, 'cannot be kept as things stand')}"


def _trying(progress: Progress, sides: SideNames) -> str:
    if share := progress.run.planned_share:
        return f"Trying {sides.candidate} on {_share_of(progress, share)}"
    return f"Comparing {sides.candidate} with {sides.control}"


def _share_of(progress: Progress, share: float) -> str:
    return f"{share_words(share)} of {drawn_words(progress.run.terms)}"


def _of_first_answers(progress: Progress) -> Holdup:
    run = progress.run
    begun = "It has just begun" if run.stage == 1 else f"Stage {run.stage} has just begun"
    share = f", on {_share_of(progress, run.planned_share)}" if run.planned_share else ""
    return Holdup(
        f"{begun}{share}, and no answer has been counted yet.",
        "Nothing needs doing: answers are counted every 15 minutes.",
    )


def _advice(progress: Progress, said: Holdup, forecast: Forecast) -> str:
    """For a run that needs no person yet."""
    run = progress.run
    if forecast.is_too_slow:
        last_day = day_words(run.ends_by, run.terms.time_zone)
        return (
            f"At this pace it cannot finish by its last day, {last_day}, so consider a new run "
            "with more days or a wider margin."
        )
    is_usual = said.lead or progress.assessment in ("unread", "notRead") or progress.has_no_answers
    advice = said.advice if is_usual else NOTHING_TO_DO
    if (run.terms.advise or run.terms.follows) and (said.lead or advice == NOTHING_TO_DO):
        return "Nothing needs doing yet: it cannot act by itself, but will say when to."
    return advice


def _of_what_is_stuck(progress: Progress) -> Holdup:
    run, check, (condition, wait) = progress.run, progress.check, progress.stuck[0]
    if wait == "paused" and (harms := known_harms(run, check)):
        return Holdup(f"A person paused it. {harms[0].line}", "Roll it back.", harms[0].lead)
    if wait == "lapsed" and not run.has_lapsed(progress.now):
        return of_stale_figures(run, check)
    if condition == "guardrails" and check and (one := one_sided_guardrail(check.decision)):
        return of_one_side(one)
    return holdup(run, check, wait)


def _of_verdict(progress: Progress, sides: SideNames) -> Holdup:
    """Unless it only advises, a step has found this and not yet acted on it."""
    run, check, assessment = progress.run, progress.check, progress.assessment
    lead, yourself = None, "{} yourself, as it only advises."
    if assessment in ROLLING_BACK:
        reason, lead = harm_behind(run, check, assessment)
        todo, done = "Roll it back", "it is rolled back"
    elif assessment == "noWorse" and check:
        reason, todo, done = check.decision.summary, "Keep it", "it is kept"
    elif assessment == "stagePassed":
        reason = f"Stage {run.stage} has had its time and enough answers, and shows no sure harm."
        further = _share_of(progress, run.terms.stages[run.stage])
        todo, done = f"Advance it to {further}", f"it goes to {further}"
    else:
        reason = f"Its {counted(run.terms.max_days, 'day')} ran out before it could be kept."
        todo, done = "Roll it back", "it ends"
    if run.terms.follows and assessment != "timeUp":
        side = sides.candidate if assessment == "noWorse" else sides.control
        return Holdup(reason, f"Give everyone {side} yourself, as it cannot act.", lead)
    advice = yourself.format(todo) if run.terms.advise else _BY_ITSELF.format(done)
    return Holdup(reason, advice, lead)
