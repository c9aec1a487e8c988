"""Keep it, roll it back, or wait: one comparison, read so that it can be asked every day."""

from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta

from response_feedback.analysis.decision.cautions import cautions
from response_feedback.analysis.decision.looks import ByDay, days_until_decided, looks
from response_feedback.analysis.decision.models import ArmSigns, Decision, Signs
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.dimensions import declaration
from response_feedback.analysis.question import Span
from response_feedback.analysis.report.assemble import (
    AnswersInWindow,
    FromSnapshot,
    all_tallies,
    window_of,
)
from response_feedback.analysis.report.findings import costs_of
from response_feedback.analysis.report.models import Filters
from response_feedback.analysis.shortage import shortage
from response_feedback.analysis.strata import place_of
from response_feedback.analysis.tallies import Tallies
from response_feedback.analysis.traffic import TrafficTallies
from response_feedback.analysis.wording import decision_sentence


def decide(
    question: DecisionQuestion,
    span: Span,
    now: datetime,
    gathered: AnswersInWindow,
    minimum_n: int,
    snapshot: FromSnapshot | None = None,
) -> Decision:
    tallies = all_tallies(question, gathered, snapshot)
    traffic, name = snapshot.traffic if snapshot else None, question.dimension
    known = {*tallies.arms_of(name), *(traffic.answers_by_arm(name) if traffic else ())}
    candidate, control = question.arms_among(known)
    ours, theirs = (_by_day(question, tallies, arm) for arm in (candidate, control))
    margin, end = question.margin / 100, max(min(span.end, now), span.start)
    looked = list(looks(ours, theirs, span.start.date(), end.date(), margin, minimum_n))
    history, (today, comparison) = [look for look, _ in looked], looked[-1]
    if gathered.complete_after:
        # Without the first days, the window would slide, and daily looks would no longer be safe.
        today, history = today.model_copy(update={"decision": "wait", "difference": None}), []

    short = days_needed = None
    if today.decision == "wait" and not gathered.complete_after:
        sizes = {candidate: today.of_candidate.n, control: today.of_control.n}
        short = shortage(comparison, sizes, minimum_n)
        if comparison:
            both_since = datetime.combine(max(min(ours), min(theirs)), time.min, UTC)
            days_so_far = max((end - both_since) / timedelta(days=1), 1)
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
        saving=costs_of(name, question, tallies, traffic, minimum_n).saving(candidate, control),
        days_needed=days_needed,
        short=short,
        warnings=list(cautions(question, (candidate, control), tallies, signs, gathered, snapshot)),
        of_candidate=today.of_candidate,
        of_control=today.of_control,
        within=list(declaration(name).within),
        signs=signs,
        history=history,
        margin_points=question.margin,
        minimum_n=minimum_n,
        planned_share=question.share,
        window=window_of(span),
        filters=Filters(**question.filters()),
        snapshot=snapshot.state if snapshot else None,
    )
    return decision.model_copy(update={"sentence": decision_sentence(decision)})


def _by_day(question: DecisionQuestion, tallies: Tallies, wanted: str) -> ByDay:
    (breakdown,) = question.breakdowns()
    place = place_of(breakdown, question.dimension)
    by_day: ByDay = defaultdict(dict)
    for key, by_user in tallies.cells[breakdown].items():
        arm, stratum = place(key)
        if arm == wanted and by_user:
            by_day[date.fromisoformat(str(key[-1]))][stratum] = by_user
    return dict(by_day)


def _signs(traffic: TrafficTallies, dimension: str, arm: str) -> ArmSigns:
    found = traffic.of_arm(dimension, arm)
    return ArmSigns(**{name: getattr(found, name) for name in ArmSigns.model_fields})
