"""The one relation of rated answers, which every figure about thumbs is counted from.

`all_thumbs` has each thumb in the window, and `thumbs` those that the filters keep. `raters`
has the `person` that stands for each rater in those.
"""

from collections.abc import Iterable

from pydantic_core import to_json

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import Arms, fact_columns
from response_feedback.analysis.load.days import day_number, local_day
from response_feedback.analysis.load.live import RatedAnswer
from response_feedback.analysis.load.names import Names, commonest_spellings
from response_feedback.analysis.measures import DOWN, SUCCEEDED, Measure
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
        f"list_priced, several_models, {SUCCEEDED} AS succeeded, "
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
    names: Names | None = None,
) -> Arms:
    """`live` has each answer after its rater's number. `swept` is a view of `rated_rows`.

    `names` are those that the window's traffic gave its arms.
    """
    _load_live(engine, live)
    rated = rated_rows(question, "live", between("rated_at", span.start, span.end))
    if swept:
        # A later click replaces the snapshot's thumb, even if it came after the window's end.
        rated += f" UNION ALL FROM {swept} AS old ANTI JOIN live ON {_SAME_MESSAGE}"
    spelt, given = commonest_spellings(engine, question.dimensions, rated, size="1"), names or {}
    agreed = {name: {**spelt.get(name, {}), **given.get(name, {})} for name in question.dimensions}
    arms = Arms(engine, question, rated, agreed)
    # Small numbers are much quicker to group by than pseudonyms.
    raters = f"SELECT rater, row_number() OVER ()::int AS person FROM ({rated}) GROUP BY rater"
    engine.table("raters", raters)
    engine.table(
        "all_thumbs",
        "SELECT person, hash(session_id) AS session, rated_at, answered_at, reason, scores, "
        "cost_usd, list_priced, several_models, succeeded, hit, joined, "
        f"{local_day('rated_at', question.calendar, span)} AS day, "
        f"{day_number('answered_at', question.calendar, span)} AS answer_day, "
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
