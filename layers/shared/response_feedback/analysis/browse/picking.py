"""Which of some live thumbs a question picks, by the relation that the report counts."""

from collections.abc import Sequence

from response_feedback.analysis.browse.question import ThumbQuestion
from response_feedback.analysis.calendar import Span
from response_feedback.analysis.dimensions import declaration
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import Arms
from response_feedback.analysis.load.relation import of_thumbs
from response_feedback.analysis.load.window import loaded_from
from response_feedback.analysis.measures import measure_named
from response_feedback.analysis.sql import all_of, among
from response_feedback.table.stamps import RatedAnswer
from response_feedback.thumbs.thumb import ThumbId


def picked(
    engine: Engine, question: ThumbQuestion, span: Span, answers: Sequence[RatedAnswer]
) -> set[ThumbId]:
    # Each is loaded under its place in the list, so that a row leads back to its thumb.
    marked = (pair for pair in enumerate(answers) if question.wants_marks_of(pair[1].turn))
    counted = measure_named(question.measure).value if question.measure else "true"
    arms = loaded_from(of_thumbs(engine, marked, span.end, counted), question, span).arms
    rows = engine.rows(
        f"SELECT rater FROM thumbs JOIN raters USING (person) WHERE {condition_of(question, arms)}"
    )
    return {answers[place].thumb.id for (place,) in rows}


def condition_of(question: ThumbQuestion, arms: Arms) -> str:
    tests = [] if question.joined is None else [f"joined = {question.joined}"]
    if question.dimension:
        column, unspelt = arms.columns[question.dimension], declaration(question.dimension).unspelt
        key = unspelt(arms.shown(question.dimension, question.key or "").strip())
        # A key has lost its outer spaces on the way here.
        codes = [code for arm, code in column.codes.items() if unspelt(arm.strip()) == key]
        tests += ["joined", among(column.name, codes if question.key else [None])]
    return all_of(tests)
