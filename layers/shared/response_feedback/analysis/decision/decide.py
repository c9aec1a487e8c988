"""Keep it, roll it back, or wait: one comparison, read so that it can be asked every day."""

from datetime import datetime

from response_feedback.analysis.comparison import Comparer
from response_feedback.analysis.decision.by_score import Grounds, Outcome, by_score
from response_feedback.analysis.decision.cautions import cautions, of_other_scores
from response_feedback.analysis.decision.daily import interim_analyses
from response_feedback.analysis.decision.models import (
    ArmSignals,
    Decision,
    ImplicitSignals,
    Obstacle,
)
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.decision.rules import (
    doubts_of_guardrails,
    ruled_by_thumbs,
    unproven,
)
from response_feedback.analysis.decision.series import daily_series
from response_feedback.analysis.decision.waiting import Evidence, forecast, in_the_question
from response_feedback.analysis.dimensions import declaration
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Filters, Window
from response_feedback.analysis.statistics.confidence_sequence import confidence_sequence
from response_feedback.analysis.statistics.fixed_horizon import fixed_horizon_interval
from response_feedback.analysis.sums.scores import Agreements
from response_feedback.analysis.sums.totals import price_note
from response_feedback.analysis.sums.traffic import TrafficSums


def decide(question: DecisionQuestion, loaded: Loaded, now: datetime, minimum_n: int) -> Decision:
    span, calendar, name = loaded.span, question.calendar, question.dimension
    complete, agreements = loaded.completeness, Agreements(loaded)
    comparer = Comparer(question, loaded, name, minimum_n, agreements)
    arms = candidate, control = arms_of(question, loaded)
    strata = comparer.strata(candidate, control)
    days = calendar.days_of(span.start, max(min(span.end, now), span.start)).each()
    *earlier, latest = interim_analyses(question, loaded.engine, strata, days, minimum_n)
    compared = comparer.compare(strata, latest.rates, latest.sizes, confidence_sequence)

    today = latest.result
    if complete.thumbs_cut_at:
        # Without the first days, the window would slide, and daily looks would no longer be safe.
        today = today.model_copy(update={"decision": "wait", "difference": None})
    doubts = doubts_of_guardrails(
        compared.guardrails, compared.harm_left_out, question.named(control)
    )
    unread, asked = _unread(question, loaded), question.deciding_score
    day_before = earlier[-1].rates if earlier else None
    grounds = Grounds(
        question, loaded, arms, compared, latest, day_before, today, doubts, unread, now, minimum_n
    )
    (choice, by, obstacle), days_needed, needs = (
        by_score(grounds, asked) if asked else _by_thumbs(grounds)
    )
    by_thumbs, today = today.decision, today.model_copy(update={"decision": choice})
    history = [one.result for one in earlier]
    if asked or unread or doubts or compared.is_breached:  # An earlier keep would have been wrong.
        waits = {"decision": "wait"}
        history = [
            one.model_copy(update=waits) if one.decision == "keep" else one for one in history
        ]
    lacks_thumbs = choice == by_thumbs == "wait" and not (asked or complete.thumbs_cut_at)
    can_come = compared.shortage.arm not in compared.ended
    signals, is_kept = _signals(question, loaded, arms), choice == "keep"
    deciding = loaded.answers.scores.deciding
    scores = sorted((one.shown for one in compared.scores), key=lambda one: one.id != deciding)
    decide_by = deciding or asked
    decision = Decision(
        decision=choice,
        decided_by=by,
        by_thumbs=by_thumbs,
        split_at=question.local_split,
        dimension=name,
        control=control,
        candidate=candidate,
        names=question.arm_names,
        difference=today.difference,
        saving=compared.saving,
        days_needed=days_needed,
        obstacle=obstacle,
        short=compared.shortage if lacks_thumbs and can_come else None,
        guardrails=compared.guardrails,
        decide_by=decide_by and decide_by.text,
        trust_score=question.trust_score,
        needs=list(needs),
        agreement=agreements[deciding] if deciding else None,
        scores=scores,
        durations=compared.durations,
        warnings=[
            *cautions(question, arms, loaded, signals),
            *compared.warnings,
            *of_other_scores(scores, deciding),
        ],
        of_candidate=compared.of_candidate,
        of_control=compared.of_control,
        left_out=compared.left_out,
        within=list(declaration(name).within),
        signs=signals,
        history=[] if complete.thumbs_cut_at else [*history, today],
        daily=daily_series(question, loaded, arms, days, (compared.guardrails, scores), minimum_n),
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
        estimated_costs=compared.estimated_costs,
    )
    looks_worse = bool(is_kept and latest.rates and fixed_horizon_interval(latest.rates).low > 0)
    return decision.model_copy(update={"looks_worse": looks_worse})


def _by_thumbs(grounds: Grounds) -> Outcome:
    by_thumbs, latest = grounds.by_thumbs.decision, grounds.thumbs
    against_keeping = grounds.unread or unproven(grounds.doubts)
    ruling = ruled_by_thumbs(by_thumbs, grounds.compared.guardrails, against_keeping)
    if not ruling.choice == by_thumbs == "wait":
        return Outcome(ruling)
    question, loaded, arms, now = grounds.question, grounds.loaded, grounds.arms, grounds.now
    if obstacle := in_the_question(question, loaded, arms, now):
        return Outcome(ruling._replace(obstacle=obstacle))
    evidence = Evidence(
        "thumbs",
        "rated_at",
        "thumbs",
        latest.rates,
        latest.sizes[0].n,
        latest.before_after,
        grounds.compared.ended,
    )
    days, obstacle = forecast(question, loaded, arms, evidence, now, grounds.minimum_n)
    return Outcome(ruling._replace(obstacle=obstacle), days)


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
    if answers.unread and question.decide_by:
        return Obstacle(code="notRead", sentence=answers.unread)
    if answers.unread and not question.thumbs_only:
        sentence = f"The thumbs say keep, but the guardrails are unknown. {answers.unread}"
        return Obstacle(code="notRead", sentence=sentence)
    return None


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
