"""A rollout's answers, as fresh as can be: from the index, and before that the snapshot."""

from collections.abc import Iterable
from datetime import datetime
from functools import cache
from typing import NamedTuple

from pydantic_core import to_json

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.engine import Engine, TookTooLong
from response_feedback.analysis.load.traffic import AllAnswers, load_traffic
from response_feedback.analysis.question import Scope
from response_feedback.analysis.sql import literal
from response_feedback.answers.turns import ONE_ANSWER
from response_feedback.snapshot.columns import TABLE, rows_in
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.rows import answer_row
from response_feedback.table.marked import MOST_ANSWERS, MarkedAnswers, newest_marked
from response_feedback.table.table import Table

_CUT = f"Only the newest {MOST_ANSWERS:,} answers were read, for guardrails and dollars."


class RunAnswers(NamedTuple):
    engine: Engine
    rows: str  # A query with the snapshot's columns.
    now: datetime
    # Every answer is there between these two. Outside them, rates hold but totals do not.
    complete_after: datetime | None
    complete_until: datetime

    def summed(self, question: Scope, span: Span) -> AllAnswers:
        """This replaces any earlier sums in the engine."""

        def extract(name: str, query: str) -> None:
            self.engine.view(name, f"WITH {TABLE} AS ({self.rows}) {query}")

        traffic = load_traffic(self.engine, extract, question, span, self.now, self.now)
        if traffic.note:
            raise TookTooLong("There was no time to count the guardrails.")
        note = _CUT if self.complete_after else None
        return traffic._replace(
            as_of=self.complete_until, complete_after=self.complete_after, note=note
        )


def swept_answers(engine: Engine, swept_until: datetime, now: datetime) -> RunAnswers:
    """Segments hold random sets of users, so the part-swept last day is a fair sample."""
    return RunAnswers(engine, f"FROM main.{TABLE}", now, None, swept_until)


def marked_answers(
    engine: Engine,
    table: Table,
    marked: tuple[str, int],
    start: datetime,
    now: datetime,
    swept: tuple[datetime | None, Key],
) -> RunAnswers:
    """`swept` is how far the engine's snapshot is whole, if it has one, and its key."""
    (name, run), (swept_until, key) = marked, swept
    # An answer that was still being given when it was swept had no mark yet.
    live_from = max(start, swept_until - ONE_ANSWER) if swept_until else start
    live = newest_marked(table, name, run, live_from, now)
    lines = engine.db.file("marked.jsonl", b"\n".join(_lines(live, key)))
    of_the_run = f"contains(' ' || rollouts, {literal(f' {name}={run}.')})"
    rows, cut_at = f"FROM ({rows_in(literal(lines))}) WHERE {of_the_run}", live.complete_after
    if swept_until:
        joins_at = literal(cut_at or live_from)
        rows += f" UNION ALL BY NAME FROM {TABLE} WHERE {of_the_run} AND answered_at < {joins_at}"
    engine.table("marked", rows)
    if cut_at and swept_until:
        return RunAnswers(engine, "FROM marked", now, None, swept_until)
    return RunAnswers(engine, "FROM marked", now, cut_at, now)


def _lines(live: MarkedAnswers, key: Key) -> Iterable[bytes]:
    """With no `rateable`: these rows know nothing of thumbs or copies, so count in neither rate."""
    pseudonym = cache(key.pseudonym)
    for answer in live.answers:
        yield to_json(answer_row(answer) | {"rater": int(pseudonym(answer.calls[0].user_id))})
