"""What a step finds out: the decision, the recent guardrails, and the stage's traffic."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from pydantic import Field

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.decision.cautions import sample_ratio_mismatch
from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.dimensions import MARKED_ARM, STAGE
from response_feedback.analysis.guardrails import Guardrail
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.load.traffic import AllAnswers, rows_for
from response_feedback.analysis.statistics.intervals import ALPHA
from response_feedback.analysis.sums.guardrails import Guardrails
from response_feedback.analysis.sums.traffic import split_of
from response_feedback.model import Output
from response_feedback.rollouts.run import Run

SumAnswers = Callable[[DecisionQuestion, Span], AllAnswers]

# Two good weeks would hide a new failure. At a small share, even a good day does so for hours.
RECENT_HOURS = (24, 6)


class Recent(Output):
    """The guardrails on the last so many hours alone."""

    hours: int
    guardrails: list[Guardrail]


class ArmTraffic(Output):
    answers: int
    users: int


class StageTraffic(Output):
    candidate: ArmTraffic
    control: ArmTraffic
    wrong_split: str | None = Field(description="Set if it does not split as planned.")


class Check(Output):
    at: datetime
    run: int
    version: int
    decision: Decision
    recent: list[Recent]
    stage: StageTraffic | None
    unread: str | None  # Why the thumbs are not whole.


def check_of(
    run: Run,
    question: DecisionQuestion,
    loaded: Loaded,
    summed: SumAnswers | None,
    now: datetime,
    minimum_n: int,
) -> Check:
    decision, traffic = decide(question, loaded, now, minimum_n), loaded.snapshot.traffic
    stage = _of_stage(run, question, loaded, traffic) if traffic and question.marked else None
    # Last, because their sums take the place of the whole run's.
    recent = list(_recent(run, question, loaded, summed, decision, now)) if summed else []
    return Check(
        at=now,
        run=run.run,
        version=run.version,
        decision=decision,
        recent=recent,
        stage=stage,
        unread=_unread(question, loaded),
    )


def _recent(
    run: Run,
    question: DecisionQuestion,
    loaded: Loaded,
    summed: SumAnswers,
    decision: Decision,
    now: datetime,
) -> Iterator[Recent]:
    for hours in RECENT_HOURS:
        span, name = question.calendar.span(now - timedelta(hours=hours), now), question.dimension
        if span.start <= loaded.span.start:
            continue
        traffic = summed(question, span)
        alone = loaded._replace(span=span, snapshot=loaded.snapshot._replace(traffic=traffic))
        ours, theirs = (traffic.arms.shown(name, a) for a in (decision.candidate, decision.control))
        # Each new stretch is a fresh chance of a false alarm, so they all share one error rate.
        alpha = ALPHA / len(RECENT_HOURS) * hours / (24 * run.terms.max_days)
        guarded = Guardrails(question, alone, name).of(ours, theirs, alpha)
        yield Recent(hours=hours, guardrails=guarded.guardrails)


def _of_stage(
    run: Run, question: DecisionQuestion, loaded: Loaded, traffic: AllAnswers
) -> StageTraffic:
    arm, version = (traffic.arms.merged[one.name] for one in (MARKED_ARM, STAGE))
    in_stage = " OR ".join(version.holds(str(number)) for number in run.versions_of_stage)
    by_user = rows_for(question, traffic, "by_user", MARKED_ARM.name, STAGE.name)
    rows, arms = (
        f"FROM ({by_user}) WHERE {in_stage}",
        [arm.holds("candidate"), arm.holds("control")],
    )
    ours, theirs = (
        ArmTraffic(answers=answers or 0, users=users)
        for holds in arms
        for answers, users in loaded.engine.rows(
            f"SELECT sum(answers), count(DISTINCT rater) FROM ({rows}) WHERE {holds}"
        )
    )
    planned = run.terms.stages[run.stage - 1]
    wrong = next(
        sample_ratio_mismatch(split_of(loaded.engine, rows, *arms), planned, "answers"), None
    )
    return StageTraffic(
        candidate=ours, control=theirs, wrong_split=wrong.sentence if wrong else None
    )


def _unread(question: DecisionQuestion, loaded: Loaded) -> str | None:
    if loaded.live.is_cut_short:
        return "Not every thumb could be read."
    state = loaded.snapshot.state
    # Where we assign the arms, the index stands in for all that the snapshot would have given.
    if state and state.status in ("damaged", "unavailable") and not question.marked:
        return state.detail
    return None
