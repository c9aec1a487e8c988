"""A decision in full. Its words follow from its fields, so a stored check gets today's."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from response_feedback.analysis.guardrail_wording import (
    breach_sentences,
    said_once,
    unchecked_sentences,
)
from response_feedback.analysis.guardrails import breaches
from response_feedback.analysis.score_wording import TRUSTED, score_figures
from response_feedback.analysis.wording import (
    IF_ALL,
    counted,
    dollars,
    figures_phrase,
    going_back_sentence,
    is_cut_short,
    margin_phrase,
    saving_sentence,
    shortage_sentence,
    with_all_traffic,
    within_the_margin,
)

if TYPE_CHECKING:
    from response_feedback.analysis.decision.models import Decision

_LEADS = {"keep": "Keep {}.", "rollBack": "Roll back {}.", "wait": "Wait."}
_THUMBS_ALONE = {
    "keep": "would keep it",
    "rollBack": "would roll it back",
    "wait": "cannot tell yet",
}


def decision_sentence(decision: "Decision") -> str:
    dollars_said = dollar_sentences(decision, goes_back=decision.does_harm)
    return " ".join([lead_sentence(decision), grounds(decision), *dollars_said])


def lead_sentence(decision: "Decision") -> str:
    return _LEADS[decision.decision].format(decision.named(decision.candidate))


def does_harm(decision: "Decision") -> bool:
    if decision.decision != "wait":
        return decision.decision == "rollBack"
    return (
        any(one.status == "looksWorse" for one in decision.guardrails)
        or any(one.is_vouched_worse for one in decision.scores)
        or any(one.code == "thumbs" for one in decision.missing)
    )


def grounds(decision: "Decision") -> str:
    """Its sentence, without the verdict that opens it or the dollars that end it."""
    control, obstacle = decision.named(decision.control), decision.obstacle
    parts = said_once(breach_sentences(decision.guardrails, "It", control), decision.warnings)
    figures = figures_phrase(
        decision.of_candidate,
        decision.of_control,
        decision.difference,
        decision.within,
        decision.warnings,
    )
    has_thumbs = bool(decision.of_candidate.n or decision.of_control.n)
    if decision.decide_by:
        parts += _of_deciding_score(decision, figures)
    elif obstacle:
        parts += [obstacle.sentence, *[f"So far: {figures}."] * has_thumbs]
    elif decision.by_thumbs == decision.decision or not breaches(decision.guardrails):
        parts.append(f"{_verdict(decision)}: {figures}.")
    elif has_thumbs:
        parts.append(f"The thumbs do not change that: {figures}.")
    parts += [one.sentence for one in decision.warnings if one.code == "beforeAfter"]
    parts += waiting_sentences(decision)
    if decision.decision == "keep":
        parts += unchecked_sentences(decision.guardrails)
    return " ".join(parts)


def _verdict(decision: "Decision") -> str:
    control, margin = decision.named(decision.control), margin_phrase(decision.margin_points)
    if decision.decision == "wait":
        return f"It is too early to tell {decision.named(decision.candidate)} from {control}"
    if decision.decision == "rollBack":
        is_past = (decision.least_harm or 0) * 100 > decision.margin_points
        return f"It is worse than {control}, {'' if is_past else 'perhaps '}by more than {margin}"
    if decision.slightly_worse or (decision.looks_worse and not decision.decide_by):
        how = "is surely" if decision.slightly_worse else "looks"
        return (
            f"It {how} a little worse than {control}, {within_the_margin(decision.margin_points)}"
        )
    return f"It is no worse than {control}, within {margin}"


def _of_deciding_score(decision: "Decision", of_thumbs: str) -> Iterator[str]:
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
        say = f"alone {_THUMBS_ALONE[decision.by_thumbs]}" if decision.by_thumbs else "were"
        yield f"Thumbs {say}: {of_thumbs}."
    elif not is_cut_short(decision.warnings):
        yield "Thumbs alone can say nothing, as neither side has one."


def missing_sentences(decision: "Decision") -> Iterator[str]:
    if missing := decision.missing:
        yield f"A keep by the score {decision.decide_by} lacks {counted(len(missing), 'thing')}."
        yield from (one.sentence for one in missing)


def waiting_sentences(decision: "Decision") -> Iterator[str]:
    if decision.obstacle or not (decision.short or decision.days_needed):
        return
    if decision.short:
        yield shortage_sentence(decision.short, decision.within, decision.named)
    if days := decision.days_needed:
        what = "that" if decision.short else "a verdict"
        yield f"At this pace, {what} takes about {counted(days, 'more day')}."
    elif decision.difference:
        yield "At this pace, that takes over a year."


def dollar_sentences(decision: "Decision", *, goes_back: bool) -> Iterator[str]:
    candidate, saving = decision.named(decision.candidate), decision.saving
    if not saving and is_cut_short(decision.warnings):
        yield "Too few costs could be read to give a saving."
    elif not saving:
        yield "Too few costs are known to give a saving."
    elif goes_back:
        yield going_back_sentence(saving, candidate)
    else:
        yield saving_sentence(saving, candidate)
        if if_all := with_all_traffic(saving):
            verb = "save" if if_all > 0 else "cost an extra"
            yield f"It would {verb} {dollars(if_all)} {IF_ALL}."
