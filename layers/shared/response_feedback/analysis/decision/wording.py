"""A decision in words."""

from collections.abc import Iterator

from response_feedback.analysis.cautions import BEFORE_AFTER
from response_feedback.analysis.decision.models import Choice, Decision
from response_feedback.analysis.decision.needs import TRUSTED
from response_feedback.analysis.guardrail_wording import breach_sentences, unchecked_sentences
from response_feedback.analysis.score_wording import score_figures
from response_feedback.analysis.wording import (
    dollars,
    figures_phrase,
    is_cut_short,
    rolling_back_sentence,
    saving_sentence,
    shortage_sentence,
    within_the_margin,
)

_LEADS = {"keep": "Keep {}.", "rollBack": "Roll back {}.", "wait": "Wait."}
_THUMBS_ALONE = {
    "keep": "would keep it",
    "rollBack": "would roll it back",
    "wait": "cannot tell yet",
}


def decision_sentence(decision: Decision, by_thumbs: Choice, *, looks_worse: bool) -> str:
    """`looks_worse`: a report, which takes only one look, could call the candidate worse."""
    candidate, control = decision.named(decision.candidate), decision.named(decision.control)
    parts = [_LEADS[decision.decision].format(candidate)]
    parts += breach_sentences(decision.guardrails, "It", control)
    figures = figures_phrase(
        decision.of_candidate,
        decision.of_control,
        decision.difference,
        decision.within,
        decision.warnings,
    )
    has_thumbs = decision.of_candidate.n or decision.of_control.n
    if decision.decide_by:
        parts += _of_deciding_score(decision, by_thumbs, figures)
    elif decision.obstacle and decision.obstacle.code == "cutShort":
        parts.append(decision.obstacle.sentence)
        parts += [f"So far: {figures}."] * bool(has_thumbs)
    elif decision.obstacle:
        parts += [decision.obstacle.sentence, f"So far: {figures}."]
    elif by_thumbs == decision.decision:
        parts.append(f"{_verdict(decision, looks_worse=looks_worse)}: {figures}.")
    elif has_thumbs:
        parts.append(f"The thumbs do not change that: {figures}.")
    if any(one.code == "beforeAfter" for one in decision.warnings):
        parts.append(BEFORE_AFTER)
    parts += _of_waiting(decision)
    if decision.decision == "keep":
        parts += unchecked_sentences(decision.guardrails)
    dollars_said = dollar_sentences(decision, goes_back=decision.decision == "rollBack")
    return " ".join([*parts, *dollars_said])


def grounds(decision: Decision) -> str:
    """Its sentence, without the verdict that opens it or the dollars that end it."""
    lead = _LEADS[decision.decision].format(decision.named(decision.candidate))
    dollars_said = dollar_sentences(decision, goes_back=decision.decision == "rollBack")
    return decision.sentence.removeprefix(lead).removesuffix(" ".join(dollars_said)).strip()


def _verdict(decision: Decision, *, looks_worse: bool = False) -> str:
    control, margin = (
        decision.named(decision.control),
        f"the margin of {decision.margin_points:g} points",
    )
    if decision.decision == "wait":
        return f"It is too early to tell {decision.named(decision.candidate)} from {control}"
    if decision.decision == "rollBack":
        is_past = (decision.least_harm or 0) * 100 > decision.margin_points
        return f"It is worse than {control}, {'' if is_past else 'perhaps '}by more than {margin}"
    if decision.slightly_worse or looks_worse:
        how = "is surely" if decision.slightly_worse else "looks"
        return (
            f"It {how} a little worse than {control}, {within_the_margin(decision.margin_points)}"
        )
    return f"It is no worse than {control}, within {margin}"


def _of_deciding_score(decision: Decision, by_thumbs: Choice, of_thumbs: str) -> Iterator[str]:
    """It says what decided, or what is missing, and then what thumbs alone can say."""
    score, name = decision.deciding_score, f"the score {decision.decide_by}"
    if decision.decided_by == "thumbs":
        yield f"The thumbs decided. {_verdict(decision)}: {of_thumbs}."
        yield from [f"By {name}: {score_figures(score)}."] if score else []
        return
    if score and decision.decided_by == "score":
        yield f"The score {decision.decide_by} decided."
        yield f"{_verdict(decision)}: {score_figures(score)}."
        yield TRUSTED if decision.trust_score else score.agreement.sentence
    elif decision.decided_by:
        yield from [f"By {name}: {score_figures(score)}."] if score else []
    else:
        yield from [decision.obstacle.sentence] if decision.obstacle else []
        yield from missing_sentences(decision)
    if decision.difference or decision.of_candidate.n or decision.of_control.n:
        yield f"Thumbs alone {_THUMBS_ALONE[by_thumbs]}: {of_thumbs}."
    elif not is_cut_short(decision.warnings):
        yield "Thumbs alone can say nothing, as neither side has one."


def missing_sentences(decision: Decision) -> Iterator[str]:
    if missing := decision.missing:
        things = "1 thing" if len(missing) == 1 else f"{len(missing)} things"
        yield f"A keep by the score {decision.decide_by} lacks {things}."
        yield from (one.sentence for one in missing)


def _of_waiting(decision: Decision) -> Iterator[str]:
    if decision.obstacle or not (decision.short or decision.days_needed):
        return
    if decision.short:
        yield shortage_sentence(decision.short, decision.within, decision.named)
    if days := decision.days_needed:
        what = "that" if decision.short else "a verdict"
        yield f"At this pace, {what} takes about {days:,} more day{'s' * (days != 1)}."
    elif decision.difference:
        yield "At this pace, that takes over a year."


def dollar_sentences(decision: Decision, *, goes_back: bool) -> Iterator[str]:
    candidate, saving = decision.named(decision.candidate), decision.saving
    if not saving and is_cut_short(decision.warnings):
        yield "Too few costs could be read to give a saving."
    elif not saving:
        yield "Too few costs are known to give a saving."
    elif goes_back:
        yield rolling_back_sentence(saving, candidate)
    else:
        yield saving_sentence(saving, candidate)
        if if_all := saving.per_month_if_all_usd:
            verb = "save" if if_all > 0 else "cost an extra"
            yield f"With the traffic of both, it would {verb} {dollars(if_all)} a month."
