"""Hand synthetic answers to the analysis as a snapshot would, with no table and no sweep."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from pydantic_core import to_json

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.engine import Engine, new_engine
from response_feedback.analysis.load.live import LiveAnswers
from response_feedback.analysis.load.loader import FromSnapshot, Loaded, loaded_into
from response_feedback.analysis.load.thumbs import rated_rows
from response_feedback.analysis.load.traffic import AllAnswers, load_traffic
from response_feedback.analysis.models import SnapshotState
from response_feedback.analysis.question import Asked, Scope
from response_feedback.analysis.sql import between, literal
from response_feedback.answers.turn_facts import Turn
from response_feedback.snapshot.columns import ANSWER, TABLE, rows_in
from response_feedback.snapshot.rows import Row, turn_columns


class Answer(NamedTuple):
    user: int
    turn: Turn
    is_down: bool | None = None  # None if it was not rated.


@contextmanager
def engine_with(answers: Iterable[Answer]) -> Iterator[Engine]:
    with new_engine() as engine:
        engine.table(TABLE, _rows(engine, answers))
        yield engine


def add_to(engine: Engine, answers: Iterable[Answer]) -> None:
    engine.rows(f"INSERT INTO {TABLE} {_rows(engine, answers)}")


def loaded_at(
    now: datetime, engine: Engine, question: Scope, traffic: AllAnswers | None = None
) -> Loaded:
    span = question.span(now)
    traffic = traffic or load_traffic(engine, engine.view, question, span, as_of=now, now=now)
    return thumbs_at(now, engine, question, span, FromSnapshot(traffic=traffic))


def thumbs_at(
    now: datetime, engine: Engine, question: Asked, span: Span, snapshot: FromSnapshot
) -> Loaded:
    rated = between("rated_at", span.start, min(span.end, now))
    engine.view("swept", rated_rows(question, TABLE, rated))
    snapshot = snapshot._replace(state=SnapshotState(status="ok"), rated="swept")
    return loaded_into(engine, question, span, LiveAnswers([]), snapshot)


def _rows(engine: Engine, answers: Iterable[Answer]) -> str:
    lines = b"\n".join(to_json(_row(*numbered)) for numbered in enumerate(answers))
    return rows_in(literal(engine.db.file("turns.jsonl", lines)))


def _row(number: int, answer: Answer) -> Row:
    row = {name: value for name, value in turn_columns(answer.turn).items() if value is not None}
    row |= {"kind": ANSWER, "rater": answer.user, "session_id": str(number), "rateable": True}
    row["known_cost_usd"] = answer.turn.cost_usd
    if answer.is_down is not None:
        row |= {"thumb": -1 if answer.is_down else 1, "rated_at": row["answered_at"]}
    return row
