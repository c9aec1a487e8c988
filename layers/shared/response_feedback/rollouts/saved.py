"""What a kept rollout has saved so far: its saving for one answer, times the answers since."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from pydantic import Field

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.decision.decide import arms_of
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.load.fresh import RunId
from response_feedback.analysis.load.totals import PRICED, UNPRICED
from response_feedback.analysis.load.window import Loaded, window_on
from response_feedback.analysis.models import Saving
from response_feedback.analysis.savings import DAYS_IN_A_MONTH
from response_feedback.deadline import deadline
from response_feedback.errors import FeedbackError
from response_feedback.model import Output
from response_feedback.observability import degraded
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.store import Checked
from response_feedback.rollouts.terms import question_on, window_start

LATELY = DAYS_IN_A_MONTH * DAY


class Saved(Output):
    """An estimate: control's cost is known only from the trial. Below zero, it was dearer."""

    usd: float
    low: float
    high: float
    answers: int = Field(description="Those that the candidate gave, in the trial and since.")
    lately_usd: float | None = Field(
        default=None, description="The part of `usd` that is of the last 30 days, if that was read."
    )
    as_of: datetime


def savings_of(
    runs: Sequence[Checked], parts: Parts, seconds: float
) -> tuple[dict[RunId, Saved], list[str]]:
    """The result also has a warning if some could not be read. The rest still show."""
    kept = [
        (one.run, saving, one.next_from)
        for one in runs
        if one.run.state == "kept" and one.check and (saving := one.check.decision.saving)
        if saving.is_clear
    ]
    saved: dict[RunId, Saved] = {}
    if not kept:
        return saved, []
    now, unknown = parts.now(), []
    start = min(window_start(run, now) for run, *_ in kept)
    try:
        with deadline(seconds), parts.read([run for run, *_ in kept], start, now) as relation:
            for run, saving, next_from in kept:
                run_id = run.name, run.run
                question = question_on(run.terms, window_start(run, now), parts.settings, run_id)
                span = question.span(now)
                if next_from and run.terms.follows:  # No mark tells its answers from the next's.
                    span = question.calendar.span(span.start, max(next_from, span.start))
                with window_on(relation, question, span) as loaded:
                    if unread := loaded.completeness.answers.unread:
                        unknown.append(unread)
                    elif found := _saved_by(question, saving, loaded):
                        saved[run_id] = found
    except FeedbackError as error:
        degraded("what kept rollouts have saved", error.detail)
        unknown.append(error.detail)
    return saved, [f"What was saved so far is not known. {cause}" for cause in unknown[:1]]


def saved_lately(saved: Iterable[Saved]) -> float | None:
    """Returns None unless it is known for them all."""
    each = [one.lately_usd for one in saved]
    return round(sum(filter(None, each)), 2) if each and None not in each else None


def _saved_by(question: DecisionQuestion, saving: Saving, loaded: Loaded) -> Saved | None:
    """Returns None if the window has none of the candidate's answers."""
    answers = _answers_given(question, loaded)
    if not (answers and (as_of := loaded.completeness.answers.until)):
        return None
    usd, low, high = (
        round(each * answers, 2) for each in (saving.per_answer_usd, saving.low, saving.high)
    )
    lately = _answers_lately(question, loaded, answers)
    lately_usd = None if lately is None else round(saving.per_answer_usd * lately, 2)
    return Saved(usd=usd, low=low, high=high, answers=answers, lately_usd=lately_usd, as_of=as_of)


def _answers_lately(question: DecisionQuestion, loaded: Loaded, in_all: int) -> int | None:
    since = loaded.relation.now - LATELY
    if not loaded.span.start < since < loaded.span.end:
        return in_all if since <= loaded.span.start else 0
    with window_on(
        loaded.relation, question, question.calendar.span(since, loaded.span.end)
    ) as last:
        return None if last.completeness.answers.unread else _answers_given(question, last)


def _answers_given(question: DecisionQuestion, loaded: Loaded) -> int:
    candidate, _ = arms_of(question, loaded)
    its_arms = [candidate, "kept"] if question.marked else [candidate]
    is_its = " OR ".join(map(loaded.arms.columns[question.dimension].holds, its_arms))
    ((answers,),) = loaded.engine.rows(
        f"SELECT sum(succeeded) FROM totals WHERE part IN ({PRICED}, {UNPRICED}) AND ({is_its})"
    )
    return int(answers or 0)
