"""Keep it, roll it back, or wait: one comparison, read so that it can be asked every day."""

from datetime import date, datetime

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.decision.cautions import cautions
from response_feedback.analysis.decision.looks import days_until_decided, looks
from response_feedback.analysis.decision.models import ArmSigns, Decision, Signs
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.decision.wording import decision_sentence
from response_feedback.analysis.dimensions import declaration
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.models import Filters, Window
from response_feedback.analysis.shortage import shortage
from response_feedback.analysis.sums.pairs import Pair
from response_feedback.analysis.sums.spend import arm_costs, strata_of
from response_feedback.analysis.sums.totals import price_note
from response_feedback.analysis.sums.traffic import TrafficSums


def decide(question: DecisionQuestion, loaded: Loaded, now: datetime, minimum_n: int) -> Decision:
    engine, span, calendar, name = loaded.engine, loaded.span, question.calendar, question.dimension
    costs, traffic = arm_costs(loaded, name, minimum_n), None
    if every_answer := loaded.snapshot.traffic:
        traffic = TrafficSums(
            engine, question, every_answer, {name: every_answer.arms.merged[name]}
        )
    candidate, control = question.arms_among({*costs.rated, *costs.every_answer})
    column = loaded.arms.merged[name]
    pair = Pair(column.holds(candidate), column.holds(control), strata_of(name, loaded.arms))
    margin, end = question.margin / 100, max(min(span.end, now), span.start)
    looked = looks(engine, pair, calendar.days_of(span.start, end).each(), margin, minimum_n)
    history, (today, comparison) = [look for look, _ in looked], looked[-1]
    if loaded.live.complete_after:
        # Without the first days, the window would slide, and daily looks would no longer be safe.
        today, history = today.model_copy(update={"decision": "wait", "difference": None}), []

    short = days_needed = None
    if today.decision == "wait" and not loaded.live.complete_after:
        sizes = {candidate: today.of_candidate.n, control: today.of_control.n}
        short = shortage(comparison, sizes, minimum_n)
        if comparison:
            both_since = max(calendar.start_of(_first_day_of_both(engine, pair)), span.start)
            days_so_far = max((end - both_since) / DAY, 1)
            days_needed = days_until_decided(comparison, days_so_far, margin, minimum_n)
    signs = None
    if traffic:
        signs = Signs(
            candidate=_signs(traffic, name, candidate), control=_signs(traffic, name, control)
        )
    decision = Decision(
        decision=today.decision,
        dimension=name,
        control=control,
        candidate=candidate,
        difference=today.difference,
        slightly_worse=bool(
            today.decision == "keep" and today.difference and today.difference.low > 0
        ),
        saving=costs.saving(candidate, control),
        days_needed=days_needed,
        short=short,
        warnings=list(cautions(question, (candidate, control), loaded, traffic, signs)),
        of_candidate=today.of_candidate,
        of_control=today.of_control,
        within=list(declaration(name).within),
        signs=signs,
        history=history,
        margin_points=question.margin,
        minimum_n=minimum_n,
        planned_share=question.share,
        window=Window.of(span, calendar),
        filters=Filters(**question.filters()),
        snapshot=loaded.snapshot.state,
        price_note=price_note(loaded),
    )
    return decision.model_copy(update={"sentence": decision_sentence(decision)})


def _first_day_of_both(engine: Engine, pair: Pair) -> date:
    (first_days,) = engine.rows(
        f"SELECT min(day) FILTER ({pair.arm}), min(day) FILTER ({pair.reference}) FROM thumbs"
    )
    both: date = max(first_days)
    return both


def _signs(traffic: TrafficSums, dimension: str, arm: str) -> ArmSigns:
    found = traffic.of_arm(dimension, arm)
    return ArmSigns(**{name: getattr(found, name) for name in ArmSigns.model_fields})
