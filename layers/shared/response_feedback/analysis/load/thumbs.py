"""The one relation of rated answers, which every figure about thumbs is counted from.

`all_thumbs` has each thumb in the window, and `thumbs` those that the filters keep. `raters`
has the `person` that stands for each rater in those.
"""

from collections.abc import Iterable
from itertools import groupby

from pydantic_core import to_json

from response_feedback.analysis.calendar import Calendar, Span
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import Arms, fact_columns
from response_feedback.analysis.load.live import RatedAnswer
from response_feedback.analysis.measures import DOWN, Measure
from response_feedback.analysis.question import Asked
from response_feedback.analysis.sql import between, literal
from response_feedback.snapshot.columns import rows_in
from response_feedback.snapshot.rows import thumb_row

_MESSAGE = ("rater", "session_id", "message_id", "message_text_id")
# Each thumb has only one of the two ids.
_SAME_MESSAGE = " AND ".join(f"old.{name} IS NOT DISTINCT FROM live.{name}" for name in _MESSAGE)


def rated_rows(question: Asked, table: str, where: str, measure: Measure = DOWN) -> str:
    """What the relation needs of a table that has the snapshot's columns. Athena can run this."""
    return (
        f"SELECT {', '.join(_MESSAGE)}, rated_at, answered_at, reason, scores, cost_usd, "
        "list_priced, "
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
        rated += f" UNION ALL FROM {swept} AS old ANTI JOIN live ON {_SAME_MESSAGE}"
    arms = Arms(engine, question, rated)
    # Small numbers are much quicker to group by than pseudonyms.
    raters = f"SELECT rater, row_number() OVER ()::int AS person FROM ({rated}) GROUP BY rater"
    engine.table("raters", raters)
    engine.table(
        "all_thumbs",
        "SELECT person, hash(session_id) AS session, rated_at, answered_at, reason, scores, "
        f"cost_usd, list_priced, hit, joined, {_day(question.calendar, span)} AS day, "
        f"coalesce({arms.filters()}, false) AS kept, {', '.join(arms.columns())} "
        f"FROM ({arms.added_to(rated)}) JOIN raters USING (rater)",
    )
    engine.view("thumbs", "FROM all_thumbs WHERE kept")
    return arms


def _load_live(engine: Engine, live: Iterable[tuple[int, RatedAnswer]]) -> None:
    lines = (
        to_json(thumb_row(thumb, turn) | {"rater": rater, "session_id": thumb.message.session_id})
        for rater, (thumb, turn) in live
    )
    engine.table("live", rows_in(literal(engine.db.file("live.jsonl", b"\n".join(lines)))))


def _day(calendar: Calendar, span: Span) -> str:
    """From our calendar, because DuckDB's time zones are an extension."""
    cases = []
    for offset, same in groupby(calendar.days_of(span.start, span.end).each(), calendar.offset_on):
        *_, last = same
        on_the_clock = f"rated_at + to_seconds({offset.total_seconds()})"
        # The last hour of a 25-hour day would otherwise fall on the next.
        day = f"least(({on_the_clock})::date, {literal(last)})"
        cases.append(f"WHEN rated_at <= {literal(calendar.end_of(last))} THEN {day}")
    return f"CASE {' '.join(cases)} END"
