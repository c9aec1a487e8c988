"""Hand synthetic answers to the analysis as its relation, with no table and no sweep."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.engine import Engine, new_engine
from response_feedback.analysis.load.relation import FRESH, RATED, Relation, rated_rows, rows_from
from response_feedback.analysis.load.window import Loaded, loaded_from
from response_feedback.analysis.question import Asked, Scope
from response_feedback.analysis.sql import literal
from response_feedback.answers.turn_facts import Turn
from response_feedback.incidents.detector import span_before
from response_feedback.snapshot.columns import ANSWER
from response_feedback.snapshot.rows import Row, turn_columns


class Answer(NamedTuple):
    user: int
    turn: Turn
    is_down: bool | None = None  # None if it was not rated.
    columns: Row | None = None  # These are the snapshot's columns that are not facts of a turn.


@contextmanager
def engine_with(answers: Iterable[Answer]) -> Iterator[Engine]:
    with new_engine() as engine:
        engine.table(FRESH, _rows(engine, answers))
        yield engine


def loaded_at(now: datetime, engine: Engine, question: Asked, span: Span | None = None) -> Loaded:
    """The question's window as it stood at that moment."""
    span = span or (question.span(now) if isinstance(question, Scope) else span_before(now))
    engine.view(RATED, rated_rows(FRESH, f"rated_at <= {literal(now)}"))
    return loaded_from(Relation(engine, now), question, span)


def _rows(engine: Engine, answers: Iterable[Answer]) -> str:
    return rows_from(engine, "turns.jsonl", (_row(*numbered) for numbered in enumerate(answers)))


def _row(number: int, answer: Answer) -> Row:
    row = {name: value for name, value in turn_columns(answer.turn).items() if value is not None}
    row |= {"kind": ANSWER, "rater": answer.user, "session_id": str(number), "rateable": True}
    row["known_cost_usd"] = answer.turn.cost_usd
    if answer.is_down is not None:
        row |= {"thumb": -1 if answer.is_down else 1, "rated_at": row["answered_at"]}
    return row | (answer.columns or {})
