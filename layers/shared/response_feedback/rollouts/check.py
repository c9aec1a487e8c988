"""What a step finds out: the decision, the recent guardrails, the traffic and its labels."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Self

from pydantic import Field

from response_feedback.analysis.decision.cautions import sample_ratio_mismatch
from response_feedback.analysis.decision.decide import arms_of, decide
from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.dimensions import MARKED_ARM, STAGE
from response_feedback.analysis.guardrails import LEAST_ANSWERS, LEAST_USERS, Guardrail, breaches
from response_feedback.analysis.load.totals import OF_ANSWERS
from response_feedback.analysis.load.window import Loaded, window_on
from response_feedback.analysis.statistics.intervals import ALPHA
from response_feedback.analysis.sums.guardrails import Guardrails
from response_feedback.analysis.sums.traffic import split_of
from response_feedback.model import Output
from response_feedback.rollouts.activity import Activity, activity_of
from response_feedback.rollouts.marked_answers import MarkedAnswers
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.tested import Given, Latest, Tested

# Two good weeks would hide a new failure. At a small share, even a good day does so for hours.
RECENT_HOURS = (24, 6)


class Recent(Output):
    """The guardrails on the last so many hours alone."""

    hours: int
    guardrails: list[Guardrail]


class ArmTraffic(Output):
    answers: int
    users: int

    @property
    def part_of_enough(self) -> float:
        """How far it is towards passing a stage, which takes 1."""
        return min(self.answers / LEAST_ANSWERS, self.users / LEAST_USERS)


class StageTraffic(Output):
    candidate: ArmTraffic
    control: ArmTraffic
    wrong_split: str | None = Field(description="Set if it does not split as planned.")

    @property
    def answers(self) -> int:
        return self.candidate.answers + self.control.answers

    @property
    def thinner(self) -> ArmTraffic:
        return min(self.candidate, self.control, key=lambda arm: arm.part_of_enough)


class Check(Output):
    at: datetime
    run: int
    version: int
    decision: Decision
    recent: list[Recent]
    stage: StageTraffic | None
    unread: str | None  # Why the step must not act on the thumbs.
    activity: Activity = Field(default_factory=Activity)  # 0.3.0 stored none.
    # The last three are only for a split that we make.
    tested: Tested | None = None
    still_given: Given | None = None  # Set if the candidate's first day had several values.
    latest: Latest | None = None

    def without_daily(self) -> Self:
        return self.model_copy(
            update={"decision": self.decision.model_copy(update={"daily": None})}
        )

    @property
    def is_whole(self) -> bool:
        return not (self.unread or self.answers_unread)

    @property
    def recent_breach(self) -> Recent | None:
        """The longest stretch that has a breach."""
        return next((one for one in self.recent if breaches(one.guardrails)), None)

    @property
    def answers_unread(self) -> str | None:
        complete = self.decision.completeness
        return complete.answers.unread if complete else None

    @property
    def has_answers(self) -> bool:
        if self.activity.days is not None:
            return self.activity.first_at is not None
        decision = self.decision  # 0.3.0 stored no activity.
        thumbs = decision.of_candidate.n + decision.of_control.n
        return bool(thumbs or (self.stage and self.stage.answers))

    @property
    def has_both_sides(self) -> bool:
        return self.has_answers if self.activity.days is None else bool(self.activity.last_at)

    def traffic_in_stage(self, run: Run) -> StageTraffic | None:
        """None if the run has since gone on to another stage."""
        return self.stage if self.version in run.versions_of_stage else None


def check_of(
    run: Run, question: DecisionQuestion, loaded: Loaded, now: datetime, minimum_n: int
) -> Check:
    marked = MarkedAnswers(run, loaded) if question.marked else None
    in_trial = marked if run.state == "running" else None
    in_stage = _in_stage(run, loaded) if in_trial else "true"
    still_given = None
    if tested := run.tested or (marked.tested() if marked else None):
        if in_trial and (still_given := in_trial.still_given(tested, in_stage)):
            tested = tested.with_candidate(tested.candidate.led_by(still_given))
        question = question.model_copy(update={"arm_names": tested.names})
    decision = decide(question, loaded, now, minimum_n)
    candidate, control = map(
        loaded.arms.columns[question.dimension].holds, arms_of(question, loaded)
    )
    return Check(
        at=now,
        run=run.run,
        version=run.version,
        decision=decision,
        recent=list(_recent(run, question, loaded, decision, now)),
        stage=_of_stage(run, loaded, in_stage) if in_trial else None,
        unread=_unread(question, loaded),
        activity=activity_of(
            loaded, (candidate, control), in_stage, (run.judged_from, run.stage_began_at)
        ),
        tested=tested,
        still_given=still_given,
        latest=marked.latest(now) if marked else None,
    )


def recent_stretches(run: Run, window: timedelta) -> Iterator[tuple[int, float]]:
    """Each stretch that is shorter than the window comes as its hours, with its error rate."""
    for hours in RECENT_HOURS:
        if timedelta(hours=hours) < window:
            # Each new stretch is a fresh chance of a false alarm, so they all share one error rate.
            yield hours, ALPHA / len(RECENT_HOURS) * hours / (24 * run.terms.max_days)


def _recent(
    run: Run, question: DecisionQuestion, loaded: Loaded, decision: Decision, now: datetime
) -> Iterator[Recent]:
    for hours, alpha in recent_stretches(run, now - loaded.span.start):
        span, name = question.calendar.span(now - timedelta(hours=hours), now), question.dimension
        with window_on(loaded.relation, question, span) as alone:
            candidate = alone.arms.shown(name, decision.candidate)
            control = alone.arms.shown(name, decision.control)
            guardrails = Guardrails(question, alone, name).of(candidate, control, alpha)
        yield Recent(hours=hours, guardrails=guardrails)


def _in_stage(run: Run, loaded: Loaded) -> str:
    version = loaded.arms.columns[STAGE.name]
    return f"({' OR '.join(version.holds(str(number)) for number in run.versions_of_stage)})"


def _of_stage(run: Run, loaded: Loaded, in_stage: str) -> StageTraffic:
    side = loaded.arms.columns[MARKED_ARM.name]
    # The sides are sampled alike in these rows, so they split as all the answers do.
    rows = f"(FROM {loaded.answers.of(STAGE.name)} WHERE {in_stage})"
    sides = side.holds("candidate"), side.holds("control")
    candidate, control = (
        ArmTraffic(answers=answers or 0, users=round(users * (answers or 0) / max(sampled, 1)))
        for holds in sides
        for answers, sampled, users in loaded.engine.rows(
            f"SELECT (SELECT sum(answers) FROM totals WHERE {OF_ANSWERS} AND {in_stage} "
            f"AND {holds}), count(*), count(DISTINCT person) FROM {rows} WHERE {holds}"
        )
    )
    split, planned = split_of(loaded.engine, rows, *sides), run.terms.stages[run.stage - 1]
    wrong = next(sample_ratio_mismatch(split, planned, "answers"), None)
    return StageTraffic(
        candidate=candidate, control=control, wrong_split=wrong.sentence if wrong else None
    )


def _unread(question: DecisionQuestion, loaded: Loaded) -> str | None:
    """Says what kept the step from judging the thumbs, or broke the way to a host's answers."""
    complete = loaded.completeness
    is_broken = complete.snapshot and complete.snapshot.status in ("damaged", "unavailable")
    needs_snapshot = is_broken and not question.marked
    return complete.thumbs.unread or (complete.answers.unread if needs_snapshot else None)
