"""Keep it, roll it back, or wait: one comparison, read so that it can be asked every day."""

from collections.abc import Sequence
from datetime import datetime

from response_feedback.analysis.comparison import Comparer
from response_feedback.analysis.decision.cautions import cautions
from response_feedback.analysis.decision.daily import interim_analyses
from response_feedback.analysis.decision.models import (
    ArmSignals,
    Choice,
    Decision,
    ImplicitSignals,
    Obstacle,
)
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.decision.waiting import forecast
from response_feedback.analysis.decision.wording import decision_sentence
from response_feedback.analysis.dimensions import declaration
from response_feedback.analysis.guardrail_wording import doubt_sentences
from response_feedback.analysis.guardrails import Guardrail, breaches
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Caution, Filters, Window
from response_feedback.analysis.statistics.confidence_sequence import confidence_sequence
from response_feedback.analysis.statistics.fixed_horizon import fixed_horizon_interval
from response_feedback.analysis.sums.totals import price_note
from response_feedback.analysis.sums.traffic import TrafficSums

_THUMBS_ONLY = "To let the thumbs decide alone, give `--thumbs-only`, or thumbsOnly in a request."


def decide(question: DecisionQuestion, loaded: Loaded, now: datetime, minimum_n: int) -> Decision:
    span, calendar, name = loaded.span, question.calendar, question.dimension
    complete, comparer = loaded.completeness, Comparer(question, loaded, name, minimum_n)
    arms = candidate, control = arms_of(question, loaded)
    strata = comparer.strata(candidate, control)
    days = calendar.days_of(span.start, max(min(span.end, now), span.start)).each()
    *earlier, latest = interim_analyses(question, loaded.engine, strata, days, minimum_n)
    compared = comparer.compare(strata, latest.rates, latest.sizes, confidence_sequence)

    today = latest.result
    if complete.thumbs_cut_at:
        # Without the first days, the window would slide, and daily looks would no longer be safe.
        today = today.model_copy(update={"decision": "wait", "difference": None})
    by_thumbs, days_needed = today.decision, None
    against_keeping = _unread(question, loaded) or unproven(
        compared.guardrails, compared.harm_left_out, question.named(control)
    )
    choice, obstacle = guarded_choice(by_thumbs, compared.guardrails, against_keeping)
    if choice == by_thumbs == "wait":
        days_needed, obstacle = forecast(question, loaded, arms, latest, now, minimum_n)
    today = today.model_copy(update={"decision": choice})
    history = [one.result for one in earlier]
    if against_keeping or compared.is_breached:  # An earlier keep would have been wrong too.
        waits = {"decision": "wait"}
        history = [
            one.model_copy(update=waits) if one.decision == "keep" else one for one in history
        ]
    lacks_thumbs = choice == by_thumbs == "wait" and not complete.thumbs_cut_at
    signals, is_kept = _signals(question, loaded, arms), choice == "keep"
    decision = Decision(
        decision=choice,
        dimension=name,
        control=control,
        candidate=candidate,
        names=question.arm_names,
        difference=today.difference,
        slightly_worse=bool(is_kept and today.difference and today.difference.low > 0),
        saving=compared.saving,
        days_needed=days_needed,
        obstacle=obstacle,
        short=compared.shortage if lacks_thumbs else None,
        guardrails=compared.guardrails,
        durations=compared.durations,
        warnings=[*cautions(question, arms, loaded, signals), *compared.warnings],
        of_candidate=compared.of_candidate,
        of_control=compared.of_control,
        left_out=compared.left_out,
        within=list(declaration(name).within),
        signs=signals,
        history=[] if complete.thumbs_cut_at else [*history, today],
        margin_points=question.margin,
        guard_margin_points=question.guard_margin,
        slow_after_ms=question.slow_after_ms,
        minimum_n=minimum_n,
        planned_share=question.share,
        window=Window.of(span, calendar),
        completeness=complete,
        filters=Filters(**question.filters()),
        snapshot=complete.snapshot,
        price_note=price_note(loaded),
    )
    looks_worse = bool(is_kept and latest.rates and fixed_horizon_interval(latest.rates).low > 0)
    sentence = decision_sentence(decision, by_thumbs, looks_worse=looks_worse)
    return decision.model_copy(update={"sentence": sentence})


def arms_of(question: DecisionQuestion, loaded: Loaded) -> tuple[str, str]:
    """The candidate and control, as they are shown."""
    name = question.dimension
    candidate, control = question.arms_among(loaded.arms.columns[name].codes)
    return loaded.arms.shown(name, candidate), loaded.arms.shown(name, control)


def _unread(question: DecisionQuestion, loaded: Loaded) -> Obstacle | None:
    """What was not read may hold the harm, so it stands in the way of a keep."""
    thumbs, answers = loaded.completeness.thumbs, loaded.completeness.answers
    if thumbs.unread:
        return Obstacle(code="cutShort", sentence=thumbs.unread)
    if answers.unread and not question.thumbs_only:
        sentence = f"The thumbs say keep, but the guardrails are unknown. {answers.unread}"
        return Obstacle(code="notRead", sentence=f"{sentence} {_THUMBS_ONLY}")
    return None


def guarded_choice(
    by_thumbs: Choice, guardrails: Sequence[Guardrail], against_keeping: Obstacle | None
) -> tuple[Choice, Obstacle | None]:
    """The result also has the obstacle, if that turned a keep into a wait."""
    if breaches(guardrails):
        return "rollBack", None
    if by_thumbs == "keep" and against_keeping:
        return "wait", against_keeping
    return by_thumbs, None


def unproven(
    guardrails: Sequence[Guardrail], harm_left_out: Sequence[Caution], control: str
) -> Obstacle | None:
    doubts = [*doubt_sentences(guardrails, control), *(one.sentence for one in harm_left_out)]
    sentence = " ".join(["The thumbs say keep, but the guardrails do not yet prove it.", *doubts])
    return Obstacle(code="unproven", sentence=sentence) if doubts else None


def _signals(
    question: DecisionQuestion, loaded: Loaded, arms: tuple[str, str]
) -> ImplicitSignals | None:
    if not (traffic := TrafficSums(question, loaded).by_arm(question.dimension, also=arms)):
        return None
    candidate, control = (
        ArmSignals(**{field: getattr(traffic[arm], field) for field in ArmSignals.model_fields})
        for arm in arms
    )
    return ImplicitSignals(candidate=candidate, control=control)
