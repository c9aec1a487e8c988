"""A plan in words."""

from collections.abc import Iterable, Iterator

from response_feedback.analysis.guardrails import LEAST_ANSWERS, LEAST_USERS
from response_feedback.analysis.wording import listed
from response_feedback.answers.scores import ScoreId
from response_feedback.rollouts.by_hand import HOW_TO_FORCE
from response_feedback.rollouts.plan_models import Plan, Way
from response_feedback.rollouts.run import Terms
from response_feedback.rollouts.ways import Slowest, Trial
from response_feedback.rollouts.wording import share_words

_WAITS_FOR: dict[Slowest | None, str] = {
    "stages": f"Its stages take longest: each needs its hold, and {LEAST_ANSWERS} answers from "
    f"{LEAST_USERS} users on each side.",
    "guardrails": "The guardrails take longest to hold.",
    "agreement": "It takes longest for thumbs to vouch for the judge. If the score is itself the "
    "goal, give `--trust-score`.",
}


def plan_sentence(plan: Plan, terms: Terms, trial: Trial) -> str:
    return " ".join([*_of_the_asked(plan, terms, trial), *_of_the_quickest(plan)])


def refusal_of(plan: Plan, terms: Terms, allowed: int) -> str:
    asked, quickest = plan.ways[0], plan.quickest
    parts = [f"It would not be kept within its {allowed} days, even with an equal candidate."]
    parts.append(asked.not_allowed or f"Decided {asked.label}, it needs {_days(asked)}.")
    parts += filter(None, [_WAITS_FOR.get(asked.slowest)])
    if quickest and quickest.days and quickest.days <= allowed:
        parts.append(f"Decided {quickest.label}, it needs {_days(quickest)}: {_how(quickest)}.")
    else:
        parts += _to_fit(plan)
        if not any(one.decide_by for one in plan.ways):
            parts.append("A judge's score on every answer can decide far sooner than thumbs.")
    guarded = "" if terms.advise or terms.follows else ", with its guardrails"
    return " ".join([*parts, f"To start it anyway{guarded}, {HOW_TO_FORCE}"])


def unknown_score(asked: str, known: Iterable[ScoreId]) -> str:
    names = [one.text for one in known]
    others = f" Some have {listed(names)}." if names else ""
    return f"No answer that was read from the last four weeks has the score {asked}.{others}"


def _of_the_asked(plan: Plan, terms: Terms, trial: Trial) -> Iterator[str]:
    asked, rows = plan.ways[0], "scores" if terms.decide_by else "thumbs"
    if not (pace := trial.pace):
        lack = "could not be read, so we cannot" if trial.history.is_unread else "are too few to"
        yield f"The last four weeks' {rows} {lack} say how long it needs."
        yield f"It takes at least {trial.least_days} days to be kept."
        return
    if asked.not_allowed:
        yield f"The score {asked.decide_by} could not keep it. {asked.not_allowed}"
        return
    shares = listed([share_words(share) for share in trial.stages])
    margin, in_all = f"{terms.margin_points:g} points", " from its first day" * bool(terms.follows)
    needs = _days(asked) + in_all
    yield f"At {shares}, with a margin of {margin}, an equal candidate needs {needs}."
    days, whose = round(max(pace.days, 1)), "for" if terms.decide_by else "by"
    yield (
        f"That is from {pace.n:,} {rows} {whose} {pace.users:,} people "
        f"in the last {days} day{'s' * (days != 1)}, if they all take part."
    )
    yield from filter(None, [_WAITS_FOR.get(asked.slowest)])
    yield from _to_fit(plan)


def _to_fit(plan: Plan) -> Iterator[str]:
    ways = []
    if plan.margin_to_fit:
        ways.append(f"a margin of {plan.margin_to_fit:g} points or more")
    if plan.share_to_fit:
        ways.append(f"a steady share of {share_words(plan.share_to_fit)} or more")
    if ways and plan.days and plan.days <= plan.fit_days:
        yield f"It would be kept within {plan.fit_days} days with {', or '.join(ways)}."
    elif ways:
        yield f"To be kept within {plan.fit_days} days, it needs {', or '.join(ways)}."
    elif not plan.ways[0].not_allowed:
        yield f"No margin or share would have it kept within {plan.fit_days} days."


def _of_the_quickest(plan: Plan) -> Iterator[str]:
    if (way := plan.quickest) and way != plan.ways[0]:
        which = "way" if all(one.has_history for one in plan.ways) else "way that can be planned"
        yield f"The quickest {which} is {way.label}, in {_days(way)}: {_how(way)}."
    elif way and len(plan.ways) > 1:
        yield "No other way is quicker."


def _days(way: Way) -> str:
    return f"about {way.days} days" if way.days else "over a year"


def _how(way: Way) -> str:
    options = [f"--decide-by {way.decide_by or 'thumbs'}", *["--trust-score"] * way.trust_score]
    options += [f"--split-by {way.split_by}"] * bool(way.split_by)
    return f"give `{' '.join(options)}`"
