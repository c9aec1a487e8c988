"""One question's window on the relation: its thumbs, its answers, and how complete those are."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.completeness import Completeness, Extent, Gap
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.answers import Answers
from response_feedback.analysis.load.arms import Arms, fact_columns
from response_feedback.analysis.load.relation import Relation
from response_feedback.analysis.load.swept import FAILURES, state_after
from response_feedback.analysis.load.thumbs import load_thumbs, thumbs_in
from response_feedback.analysis.load.totals import OF_ANSWERS, retries_of, totals_of
from response_feedback.analysis.question import Asked
from response_feedback.analysis.wording import counted
from response_feedback.deadline import deadline

_TOO_MANY = "There were too many to count. Ask for fewer days, or use the command."


class Loaded(NamedTuple):
    """Its engine has `thumbs`, `answers`, `totals` and `retries`, after the question's filters."""

    relation: Relation
    span: Span
    arms: Arms
    answers: Answers
    completeness: Completeness

    @property
    def engine(self) -> Engine:
        return self.relation.engine


@contextmanager
def window_on(relation: Relation, question: Asked, span: Span) -> Iterator[Loaded]:
    """For one of several questions. Its tables are its own, and go when the block ends."""
    with relation.engine.private() as engine:
        yield loaded_from(relation._replace(engine=engine), question, span)


def loaded_from(relation: Relation, question: Asked, span: Span) -> Loaded:
    try:
        with deadline(relation.seconds_left()):
            loaded = _with_answers(relation, question, span)
    except FAILURES as error:  # The thumbs can still be judged.
        state = state_after(error)
        cause = state.detail if relation.snapshot else _TOO_MANY
        gap = Gap(span.start, relation.now, f"Answers could not be read. {cause}")
        without = relation._replace(
            has_answers=False, answer_gaps=(gap,), snapshot=relation.snapshot and state
        )
        loaded = _with_answers(without, question, span)._replace(relation=relation)
    load_thumbs(relation.engine, question, span, loaded.arms)
    return loaded


def _with_answers(relation: Relation, question: Asked, span: Span) -> Loaded:
    engine, end = relation.engine, min(span.end, relation.now)
    window = question.answers_from(span), end
    # A plan has no run yet, so it goes by every answer, and not only by those that are marked.
    has_run = question.marked and question.marked[1]
    gaps = [gap for gap in relation.answer_gaps if not (gap.spares_marked and has_run)]
    extent = Extent.around(gaps, *window, question.calendar)
    whole = (extent.since, extent.until) if extent.since and extent.until else None

    arms = arms_of_totals(engine, question, span, totals_of(relation, question, window, whole))
    engine.table("all_retries", retries_of(relation, question, whole))
    engine.table("retries", f"FROM ({arms.added_to('FROM all_retries')}) WHERE kept")
    answers = Answers(relation, question, span, arms, window, whole)

    live = relation.live
    cut_at = (
        live.complete_after if live.complete_after and live.complete_after >= span.start else None
    )
    completeness = Completeness(
        thumbs=extent_of_thumbs(relation, question, span),
        answers=extent,
        sampled_share=answers.sampled_share and round(answers.sampled_share, 4),
        snapshot=relation.snapshot,
        thumbs_cut_at=cut_at,
        sessions_omitted=live.sessions_omitted,
        thumbs_omitted=live.thumbs_omitted,
    )
    return Loaded(relation, span, arms, answers, completeness)


def arms_of_totals(engine: Engine, question: Asked, span: Span, totals: str) -> Arms:
    """Makes `all_totals` and `totals` from that query, and finds the arms in it and the thumbs."""
    engine.table("all_totals", totals)
    facts = ", ".join(fact_columns(question))
    engine.table(
        "counts",
        f"SELECT {facts}, answers, succeeded, 0 AS thumbs FROM all_totals WHERE {OF_ANSWERS} "
        f"UNION ALL SELECT {facts}, 0, count_if(succeeded), count(*) "
        f"FROM ({thumbs_in(question, span)}) WHERE joined GROUP BY ALL",
    )
    arms = Arms(engine, question, "FROM counts")
    engine.table("totals", f"FROM ({arms.added_to('FROM all_totals')}) WHERE kept")
    return arms


def extent_of_thumbs(relation: Relation, question: Asked, span: Span) -> Extent:
    live, gaps = relation.live, []
    if cut := live.complete_after:
        cause = (
            f"Thumbs before {cut:%Y-%m-%d %H:%M} UTC could not be read in time. "
            "Ask for fewer days, or use the command, which has no time limit."
        )
        if live.failure:
            cause = f"Thumbs could not be read. {live.failure}"
        gaps.append(Gap(min(span.start, cut), cut, cause))
    extent = Extent.around(gaps, span.start, min(span.end, relation.now), question.calendar)
    if live.thumbs_omitted:
        omitted = (
            f"The costs of {counted(live.thumbs_omitted, 'thumb')} "
            "could not be read, so those are in no arm."
        )
        return extent.model_copy(update={"unread": f"{extent.unread or ''} {omitted}".strip()})
    return extent
