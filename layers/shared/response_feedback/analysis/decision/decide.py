"""Keep it, roll it back, or wait: one comparison, read so that it can be asked every day."""

from datetime import datetime

from response_feedback.analysis.cautions import left_out_of, of_costs, of_thumbs
from response_feedback.analysis.decision.cautions import cautions
from response_feedback.analysis.decision.daily import looks
from response_feedback.analysis.decision.models import ArmSignals, Decision, ImplicitSignals
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.decision.waiting import outlook
from response_feedback.analysis.decision.wording import decision_sentence
from response_feedback.analysis.dimensions import declaration
from response_feedback.analysis.guardrails import breaches
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.models import Filters, Window
from response_feedback.analysis.shortage import shortage
from response_feedback.analysis.statistics.fixed_horizon import fixed_horizon_interval
from response_feedback.analysis.sums.guardrails import Guardrails
from response_feedback.analysis.sums.pairs import Pair
from response_feedback.analysis.sums.spend import arm_costs
from response_feedback.analysis.sums.totals import known_arms, price_note
from response_feedback.analysis.sums.traffic import TrafficSums


def decide(question: DecisionQuestion, loaded: Loaded, now: datetime, minimum_n: int) -> Decision:
    engine, span, calendar, name = loaded.engine, loaded.span, question.calendar, question.dimension
    arms = candidate, control = arms_of(question, loaded)
    column = loaded.arms.merged[name]
    pair = Pair(column.holds(candidate), column.holds(control), loaded.arms.strata(name))
    days = calendar.days_of(span.start, max(min(span.end, now), span.start)).each()
    *earlier, looked = looks(question, engine, pair, days, minimum_n)
    today, comparison, thumbs, before_after = looked
    if loaded.live.complete_after:
        # Without the first days, the window would slide, and daily looks would no longer be safe.
        today = today.model_copy(update={"decision": "wait", "difference": None})
    by_thumbs = today.decision
    guardrails, durations, of_guardrails = Guardrails(question, loaded, name).of(candidate, control)
    if breaches(guardrails):
        today = today.model_copy(update={"decision": "rollBack"})

    short = days_needed = obstacle = None
    if today.decision == "wait":
        days_needed, obstacle = outlook(question, loaded, arms, looked, now, minimum_n)
        if not loaded.live.complete_after:
            short = shortage(comparison, dict(zip(arms, thumbs, strict=True)), minimum_n)
    left_out = left_out_of(comparison, thumbs)
    saving, spends = arm_costs(question, loaded, name, minimum_n).saving(candidate, control)
    traffic, signs = _supporting(question, loaded, arms)
    is_kept = today.decision == "keep"
    decision = Decision(
        decision=today.decision,
        dimension=name,
        control=control,
        candidate=candidate,
        difference=today.difference,
        slightly_worse=bool(is_kept and today.difference and today.difference.low > 0),
        saving=saving,
        days_needed=days_needed,
        obstacle=obstacle,
        short=short,
        guardrails=guardrails,
        durations=durations,
        warnings=[
            *cautions(question, arms, loaded, traffic, signs),
            *of_thumbs(left_out, thumbs, before_after=before_after),
            *of_guardrails,
            *of_costs(name, spends),
        ],
        of_candidate=today.of_candidate,
        of_control=today.of_control,
        left_out=left_out,
        within=list(declaration(name).within),
        signs=signs,
        history=[] if loaded.live.complete_after else [*(one.look for one in earlier), today],
        margin_points=question.margin,
        guard_margin_points=question.guard_margin,
        slow_after_ms=question.slow_after_ms,
        minimum_n=minimum_n,
        planned_share=question.share,
        window=Window.of(span, calendar),
        filters=Filters(**question.filters()),
        snapshot=loaded.snapshot.state,
        price_note=price_note(loaded),
    )
    looks_worse = bool(is_kept and comparison and fixed_horizon_interval(comparison).low > 0)
    sentence = decision_sentence(decision, by_thumbs, looks_worse=looks_worse)
    return decision.model_copy(update={"sentence": sentence})


def arms_of(question: DecisionQuestion, loaded: Loaded) -> tuple[str, str]:
    """The candidate and control, as they are shown."""
    name = question.dimension
    candidate, control = question.arms_among(known_arms(loaded)[name])
    return loaded.arms.shown(name, candidate), loaded.arms.shown(name, control)


def _supporting(
    question: DecisionQuestion, loaded: Loaded, arms: tuple[str, str]
) -> tuple[TrafficSums | None, ImplicitSignals | None]:
    if not (every_answer := loaded.snapshot.traffic):
        return None, None
    name = question.dimension
    columns = {name: every_answer.arms.merged[name]}
    traffic = TrafficSums(loaded.engine, question, every_answer, columns)
    candidate, control = (
        ArmSignals(**{field: getattr(found, field) for field in ArmSignals.model_fields})
        for found in (traffic.of_arm(name, arm) for arm in arms)
    )
    return traffic, ImplicitSignals(candidate=candidate, control=control)
