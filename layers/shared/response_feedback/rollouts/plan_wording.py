"""A plan in words."""

from collections.abc import Iterable, Iterator

from response_feedback.analysis.guardrails import LEAST_ANSWERS, LEAST_USERS
from response_feedback.analysis.models import Saving
from response_feedback.analysis.wording import counted, if_all_phrase, listed
from response_feedback.answers.scores import ScoreId
from response_feedback.rollouts.plan_models import Plan, PlanWarning, Way
from response_feedback.rollouts.run import Run, Terms
from response_feedback.rollouts.standing.models import SideNames
from response_feedback.rollouts.store import Checked
from response_feedback.rollouts.ways import Slowest, Trial
from response_feedback.rollouts.wording import drawn_words, share_words, standing, state_words

_WAITS_FOR: dict[Slowest | None, str] = {
    "stages": f"Its stages take longest: each needs its hold, and {LEAST_ANSWERS} answers from "
    f"{LEAST_USERS} users on each side.",
    "guardrails": "The guardrails take longest to hold.",
    "agreement": "It takes longest for thumbs to vouch for the judge. If the score is itself the "
    "goal, it can be trusted without them.",
}


def plan_summary(plan: Plan, trial: Trial) -> str:
    asked = plan.ways[0]
    if not trial.pace:
        rows = "scores" if asked.decide_by else "thumbs"
        lack = "could not be read, so we cannot" if trial.history.is_unread else "are too few to"
        return (
            f"The last four weeks' {rows} {lack} say how long it needs. "
            f"It takes at least {counted(trial.least_days, 'day')} to be kept."
        )
    if asked.not_allowed:
        return f"The score {asked.decide_by} could not keep it."
    return f"If the candidate is as good as control, it needs {_days_in_all(plan)} to be kept."


def plan_sentence(plan: Plan, trial: Trial) -> str:
    return " ".join([*_of_the_asked(plan, trial), *_of_the_quickest(plan)])


def how_to_finish(plan: Plan, allowed: int) -> str:
    asked, quickest = plan.ways[0], plan.quickest
    parts = list(filter(None, [asked.not_allowed, _WAITS_FOR.get(asked.slowest)]))
    if quickest and quickest.days and quickest.days <= allowed:
        parts.append(f"Decided {quickest.label}, it would need {_days(quickest)}.")
    else:
        parts += _to_fit(plan)
        if not any(one.decide_by for one in plan.ways):
            parts.append("A judge's score on every answer can decide far sooner than thumbs.")
    return " ".join(parts)


def already_open(last: Run) -> str:
    return (
        f"{last.name} is already {state_words(last)}, and its terms are fixed. "
        "End it first, or choose another name."
    )


def loss_of(kept: Checked, terms: Terms) -> str:
    """What a new run on those terms would undo."""
    run, decision = kept.run, kept.check.decision if kept.check else None
    if run.terms.follows:
        return f"{run.name} {standing(run)}, and a new run would replace that verdict."
    names = SideNames.of(run.terms, run.tested)
    return (
        f"{run.name} is kept. With a new run, {_on_control(terms)} would lose "
        f"{names.candidate}, and get {names.control} again. "
        f"{_at_stake(decision.saving if decision else None)}"
    )


def was_kept(terms: Terms) -> PlanWarning:
    sentence = f"Its last run was kept. Now {_on_control(terms)} get control again."
    return PlanWarning(code="wasKept", sentence=sentence)


def unknown_score(asked: str, known: Iterable[ScoreId]) -> str:
    names = [one.text for one in known]
    others = f" Some have {listed(names)}." if names else ""
    return f"No answer that was read from the last four weeks has the score {asked}.{others}"


def _on_control(terms: Terms) -> str:
    if not terms.stages:
        return "all users"
    return f"{share_words(1 - terms.stages[0])} of {drawn_words(terms)}"


def _at_stake(saving: Saving | None) -> str:
    if not saving:
        return "What it saves is not known."
    if saving.low <= 0:
        return "Its trial showed no clear saving."
    return f"The saving at stake is {if_all_phrase(saving)}."


def _of_the_asked(plan: Plan, trial: Trial) -> Iterator[str]:
    asked, pace = plan.ways[0], trial.pace
    if not pace or asked.not_allowed:
        yield plan_summary(plan, trial)
        yield from filter(None, [asked.not_allowed])
        return
    shares, needs = listed([share_words(share) for share in trial.stages]), _days_in_all(plan)
    margin = trial.margin_points
    yield f"At {shares}, with a margin of {margin:g}, an equal candidate needs {needs}."
    row, whose = ("score", "for") if asked.decide_by else ("thumb", "by")
    yield (
        f"That is from {counted(pace.n, row)} {whose} {counted(pace.users, 'person')} "
        f"in the last {counted(round(max(pace.days, 1)), 'day')}, if they all take part."
    )
    yield from filter(None, [_WAITS_FOR.get(asked.slowest)])
    yield from _to_fit(plan)


def _to_fit(plan: Plan) -> Iterator[str]:
    ways, within = [], counted(plan.fit_days, "day")
    if plan.margin_to_fit:
        ways.append(f"a margin of {plan.margin_to_fit:g} or more")
    if plan.share_to_fit:
        ways.append(f"a steady share of {share_words(plan.share_to_fit)} or more")
    if ways and plan.days and plan.days <= plan.fit_days:
        yield f"It would be kept within {within} with {', or '.join(ways)}."
    elif ways:
        yield f"To be kept within {within}, it needs {', or '.join(ways)}."
    elif not plan.ways[0].not_allowed:
        yield f"No margin or share would have it kept within {within}."


def _of_the_quickest(plan: Plan) -> Iterator[str]:
    if (way := plan.quickest) and way != plan.ways[0]:
        which = "way" if all(one.has_history for one in plan.ways) else "way that can be planned"
        yield f"The quickest {which} is {way.label}, in {_days(way)}."
    elif way and len(plan.ways) > 1:
        yield "No other way is quicker."


def _days(way: Way) -> str:
    return f"about {counted(way.days, 'day')}" if way.days else "over a year"


def _days_in_all(plan: Plan) -> str:
    return _days(plan.ways[0]) + " from its first day" * bool(plan.terms.follows)
