"""The one relation of answers and their thumbs. Nothing above it knows where a row came from.

The engine has two tables for it. `rated` has each thumb with its answer's facts. `fresh` has the
rows from `fresh_from` on, in the snapshot's columns. Older rows stay in the snapshot's segments.
A score can come long after its answer, so those that came since the sweep are in a third table.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import NamedTuple

from pydantic_core import to_json

from response_feedback.analysis.completeness import Gap
from response_feedback.analysis.dimensions import GROUPED_FACTS
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.sources import Segments, one_user_in
from response_feedback.analysis.measures import DOWN, SUCCEEDED
from response_feedback.analysis.models import SnapshotState
from response_feedback.analysis.sql import literal
from response_feedback.snapshot.columns import NO_ROWS, ONE_THUMB_PER, TABLE, rows_in, same_in
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.rows import Row, thumb_row
from response_feedback.snapshot.scoring import with_scores
from response_feedback.table.live_thumbs import RatedAnswers
from response_feedback.table.stamps import RatedAnswer

RATED, FRESH, LATE_SCORES = "main.rated", "main.fresh", "main.late_scores"
# Without a snapshot, any key will do: pseudonyms never leave the engine.
ANY_KEY = Key(b"")
OF_THE_THUMB = ("thumb", "rated_at", "retry_message_id", "retry_message_text_id")


class Relation(NamedTuple):
    engine: Engine
    now: datetime
    key: Key = ANY_KEY
    live: RatedAnswers = RatedAnswers([])  # This says how far the thumbs were read.
    has_answers: bool = True
    answer_gaps: tuple[Gap, ...] = ()
    snapshot: SnapshotState | None = None  # None if none is set up.
    segments: Segments | None = None
    fresh_from: datetime | None = None
    has_late_scores: bool = False
    # With no segments, this gives a query for the rated and scored answers from before the window.
    scored_earlier: Callable[[], str] = lambda: NO_ROWS
    # If the snapshot gave its thumbs, this makes `rated` reach back to an earlier moment.
    load_thumbs_from: Callable[[datetime], None] | None = None
    # The time that is left for summing its answers.
    seconds_left: Callable[[], float] = lambda: float("inf")

    def query(self, of: Callable[[str], str], one_in: int = 1, *, the_rest: bool = False) -> str:
        """Runs `of(rows)` on each part of the relation, so its sums must be added up again.

        With `one_in`, the rows are those of a sample of the users, or of `the_rest` of them.
        """

        def part(table: str, where: str, sample: Callable[[int], str]) -> str:
            if one_in > 1:
                where += f" AND {'NOT ' * the_rest}{sample(one_in)}"
            return of(f"(SELECT * FROM {table} WHERE {where}) AS part")

        if not self.has_answers:
            return of(f"({NO_ROWS}) AS part")
        parts = [part(FRESH, "true", one_user_in)]
        if self.segments:
            older = "true"
            if self.fresh_from:
                older = f"(answered_at < {literal(self.fresh_from)} OR answered_at IS NULL)"
            parts.append(self.segments.result_of(part(TABLE, older, self.segments.sample)))
        return " UNION ALL ".join(f"FROM ({one})" for one in parts)

    @property
    def score_columns(self) -> list[str]:
        """What a query must select, beside `rater` and `answered_at`, to be given to `scored`."""
        return ["answer_scores", *(ONE_THUMB_PER[1:] if self.has_late_scores else ())]

    def scored(self, query: str) -> str:
        """That query's answers, with `answer_scores` brought up to date."""
        return with_scores(query, f"FROM {LATE_SCORES}") if self.has_late_scores else query


def rated_rows(table: str, where: str = "true") -> str:
    """What `rated` keeps of a table that has the snapshot's columns. Athena can run this."""
    columns = (*ONE_THUMB_PER, *OF_THE_THUMB, *GROUPED_FACTS, "answered_at", "reason", "scores")
    return (
        f"SELECT {', '.join(columns)}, cost_usd, list_priced, usage_estimated, several_models, "
        f"{SUCCEEDED} AS succeeded FROM {table} WHERE {DOWN.rows} AND {where}"
    )


def add_later_clicks(engine: Engine, query: str) -> None:
    """The query's thumbs replace all that `rated` has for their messages, on any attempt."""
    engine.table("later", query)
    engine.rows(f"DELETE FROM {RATED} USING later WHERE {same_in('rated', 'later', ONE_THUMB_PER)}")
    engine.rows(f"INSERT INTO {RATED} FROM later")


def with_raters(answers: Iterable[RatedAnswer], key: Key) -> Iterable[tuple[int, RatedAnswer]]:
    pseudonym = cache(key.pseudonym)
    return ((int(pseudonym(one.thumb.message.user_id)), one) for one in answers)


def thumb_rows(
    engine: Engine, rated: Iterable[tuple[int, RatedAnswer]], where: str = "true"
) -> str:
    """A query for those thumbs, each of which comes after its rater's number."""
    rows = (thumb_row(thumb, turn) | {"rater": rater} for rater, (thumb, turn) in rated)
    return rated_rows(f"({rows_from(engine, 'thumbs.jsonl', rows)})", f"({where})")


def rows_from(engine: Engine, file_name: str, rows: Iterable[Row]) -> str:
    """A query for those rows. They go through a file, so that memory does not limit them."""
    with row_file(engine, file_name) as (add, query):
        for row in rows:
            add(row)
    return query


@contextmanager
def row_file(engine: Engine, name: str) -> Iterator[tuple[Callable[[Row], object], str]]:
    """Gives a function that adds a row, and a query for them all once the block has ended."""
    path = engine.db.folder / name
    with path.open("wb") as lines:
        yield (lambda row: lines.write(to_json(row) + b"\n")), rows_in(literal(str(path)))


def of_thumbs(
    engine: Engine, rated: Iterable[tuple[int, RatedAnswer]], now: datetime, where: str = "true"
) -> Relation:
    """A relation that has only those thumbs, and of them only the rows that meet `where`."""
    engine.table(RATED, thumb_rows(engine, rated, where))
    return Relation(engine, now, has_answers=False)
