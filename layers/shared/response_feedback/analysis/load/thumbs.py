"""The one relation of rated answers, which every figure about thumbs is counted from.

`all_thumbs` has each thumb in the window, and `thumbs` those that the filters keep.
"""

from collections.abc import Iterable

from pydantic_core import to_json

from response_feedback.analysis.calendar import Calendar, Span
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import Arms, fact_columns
from response_feedback.analysis.load.live import RatedAnswer
from response_feedback.analysis.measures import DOWN, Measure
from response_feedback.analysis.question import Asked
from response_feedback.analysis.sql import between, literal, values
from response_feedback.snapshot.columns import rows_in
from response_feedback.snapshot.rows import thumb_row

_MESSAGE = "rater, session_id, message_id"


def rated_rows(question: Asked, table: str, where: str, measure: Measure = DOWN) -> str:
    """What the relation needs of a table that has the snapshot's columns. Athena can run this."""
    return (
        f"SELECT {_MESSAGE}, rated_at, answered_at, reason, scores, cost_usd, "
        f"coalesce({measure.hit}, false) AS hit, answered_at IS NOT NULL AS joined, "
        f"{', '.join(fact_columns(question).values())} "
        f"FROM {table} WHERE {measure.counts} AND {where}"
    )


def load_thumbs(
    engine: Engine,
    question: Asked,
    span: Span,
    live: Iterable[tuple[int, RatedAnswer]],
    swept: str | None = None,
) -> Arms:
    """`live` has each answer after its rater's number. `swept` is a view of `rated_rows`."""
    _load_live(engine, live)
    rated = rated_rows(question, "live", between("rated_at", span.start, span.end))
    if swept:
        # A later click replaces the snapshot's thumb, even if it came after the window's end.
        rated += f" UNION ALL FROM {swept} ANTI JOIN live USING ({_MESSAGE})"
    arms = Arms(engine, question, rated)
    engine.table(
        "all_thumbs",
        "SELECT rater, hash(session_id) AS session, rated_at, day, answered_at, "
        f"reason, scores, cost_usd, hit, joined, coalesce({arms.filters()}, false) AS kept, "
        f"{', '.join(arms.columns())} FROM ({arms.added_to(rated)}) "
        f"ASOF JOIN {_days(question.calendar, span)} ON rated_at >= begins",
    )
    engine.view("thumbs", "FROM all_thumbs WHERE kept")
    return arms


def _load_live(engine: Engine, live: Iterable[tuple[int, RatedAnswer]]) -> None:
    lines = (
        to_json(thumb_row(thumb, turn) | {"rater": rater, "session_id": thumb.message.session_id})
        for rater, (thumb, turn) in live
    )
    engine.table("live", rows_in(literal(engine.db.file("live.jsonl", b"\n".join(lines)))))


def _days(calendar: Calendar, span: Span) -> str:
    """From our calendar, because DuckDB's time zones are an extension."""
    days = calendar.days_of(span.start, span.end).each()
    return f"{values((day, calendar.start_of(day)) for day in days)} AS days(day, begins)"
