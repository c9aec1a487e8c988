"""Read the relation: the snapshot if it can be used, and from the table only what came since."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import datetime
from functools import partial

from response_feedback.analysis.calendar import INSTANT, Span
from response_feedback.analysis.engine import Engine, new_engine
from response_feedback.analysis.load.budget import IN_A_REQUEST, Budget
from response_feedback.analysis.load.earlier import Earlier, EarlierTotals, totals_on
from response_feedback.analysis.load.fresh import FreshAnswers, RunId
from response_feedback.analysis.load.relation import (
    ANY_KEY,
    FRESH,
    RATED,
    Relation,
    add_later_clicks,
    rated_rows,
    thumb_rows,
    with_raters,
)
from response_feedback.analysis.load.sources import SnapshotSource
from response_feedback.analysis.load.swept import FAILURES, Swept, state_after, state_of
from response_feedback.analysis.load.window import Loaded, loaded_from
from response_feedback.analysis.models import SnapshotState
from response_feedback.analysis.question import Asked
from response_feedback.deadline import deadline, seconds_left
from response_feedback.errors import SnapshotUnavailable
from response_feedback.snapshot.columns import NO_ROWS
from response_feedback.table.live_thumbs import LiveThumbs
from response_feedback.table.table import Table

# The index gives earlier answers only by way of all the later ones, which costs the app's table.
MOST_READ_TWICE = 5000


class Loader:
    def __init__(
        self,
        table: Table,
        snapshot: SnapshotSource | None = None,
        budget: Budget = IN_A_REQUEST,
        progress: Callable[[str], None] = lambda _step: None,
        stopwatch: Callable[[], float] = time.monotonic,
    ) -> None:
        self.table = table
        self._snapshot = snapshot
        self._budget = budget
        self._progress = progress
        self._stopwatch = stopwatch

    @contextmanager
    def load(
        self, question: Asked, span: Span, now: datetime, *, thumbs_only: bool = False
    ) -> Iterator[Loaded]:
        answers_from = None if thumbs_only else question.answers_from(span)
        with self.read(span, now, answers_from) as relation:
            yield loaded_from(relation, question, span)

    @contextmanager
    def read(
        self,
        span: Span,
        now: datetime,
        answers_from: datetime | None,
        runs: Sequence[RunId] = (),
        *,
        thumbs_may_fail: bool = False,
    ) -> Iterator[Relation]:
        """Reads the span's thumbs, and all answers from that moment, or none without one."""
        started, budget = self._stopwatch(), self._budget
        live = LiveThumbs(self.table, self._progress, self._stopwatch, may_fail=thumbs_may_fail)

        def left_until(seconds: float) -> float:
            return started + seconds - self._stopwatch()

        with new_engine() as engine, ExitStack() as files:
            with deadline(budget.joining):
                state, swept = self._swept(engine, files, live, span, now, answers_from, started)
                # The index gives whatever the snapshot did not, as far as the time allows.
                if index_gives_all := not (swept and swept.gave_thumbs):
                    ahead_to = budget.ahead_of(span.end, now)
                    live.read_back_to(span.start, span.end, started + budget.reading, ahead_to)
                thumbs = live.joined(span.end, started + budget.joining)
            if index_gives_all:
                engine.table(RATED, rated_rows(f"({NO_ROWS})"))
            key = swept.key if swept else ANY_KEY
            latest = thumb_rows(engine, with_raters(thumbs.answers, key))
            add_later_clicks(engine, latest)
            relation = Relation(engine, now, key, thumbs._replace(answers=()), snapshot=state)
            if swept and not index_gives_all:
                relation = relation._replace(
                    load_thumbs_from=partial(_reload, engine, swept, latest)
                )
            if answers_from is None:
                yield relation._replace(has_answers=False)
                return
            relation = relation._replace(seconds_left=lambda: left_until(budget.summing))
            fresh = FreshAnswers(self.table, relation, swept, answers_from, self._progress)
            yield fresh.merged(runs, left_until(budget.reading_answers))

    def load_earlier(
        self, question: Asked, loaded: Loaded, earlier: Earlier
    ) -> AbstractContextManager[EarlierTotals]:
        """It extends the loaded relation back, from its snapshot or else from the index."""
        relation = loaded.relation
        if relation.load_thumbs_from:
            relation.load_thumbs_from(earlier.span.start)
        elif not loaded.completeness.thumbs.unread:
            relation = self._with_older_thumbs(relation, earlier.span.start, loaded.span.start)
        if not relation.segments:
            ((rows,),) = relation.engine.rows(f"SELECT count(*) FROM {FRESH}")
            # Only thumbs can show that some answers are not in the index.
            if earlier.answers_until and rows <= MOST_READ_TWICE and not relation.live.is_cut_short:
                fresh = FreshAnswers(
                    self.table, relation, None, earlier.answers_from, self._progress
                )
                relation = fresh.merged((), seconds_left())
            else:
                relation = relation._replace(has_answers=False)
        return totals_on(relation, question, earlier)

    def _with_older_thumbs(
        self, relation: Relation, start: datetime, read_to: datetime
    ) -> Relation:
        live = LiveThumbs(self.table, self._progress, self._stopwatch)
        stop_at = self._stopwatch() + seconds_left()
        live.read_back_to(start, read_to - INSTANT, stop_at)
        thumbs, engine = live.joined(read_to, stop_at), relation.engine
        add_later_clicks(engine, thumb_rows(engine, with_raters(thumbs.answers, relation.key)))
        return relation._replace(live=thumbs._replace(answers=()))

    def _swept(
        self,
        engine: Engine,
        files: ExitStack,
        live: LiveThumbs,
        span: Span,
        now: datetime,
        answers_from: datetime | None,
        started: float,
    ) -> tuple[SnapshotState | None, Swept | None]:
        if (source := self._snapshot) is None:
            return None, None
        try:
            with deadline(self._budget.finding_snapshot):
                whole = source.files.find(self.table)
            state = state_of(whole.as_of, now)
            progress = whole.progress
            # A stale one's thumbs may have been withdrawn since, but answers do not change.
            has_thumbs = state.status == "ok" and span.start < progress.thumbs_until
            if not (has_thumbs or answers_from):
                return state, None
            if has_thumbs:
                # A click after the window's end still takes its thumb out of the window.
                stop_at = started + self._budget.reading
                live.read_back_to(progress.thumbs_until, max(now, span.end), stop_at)
            if live.complete_after and not live.failure:
                raise SnapshotUnavailable("Recent thumbs left no time to read the snapshot.")
            with deadline(started + self._budget.reading_snapshot - self._stopwatch()):
                swept = Swept(engine, whole, files.enter_context(source.opened(whole, engine)))
                if has_thumbs and not live.failure:
                    # A judge is also checked by the newest answers' thumbs, in any window.
                    swept.load_thumbs(min(span.start, swept.fresh_from))
            return state, swept
        except FAILURES as error:
            return state_after(error), None


def _reload(engine: Engine, swept: Swept, latest: str, start: datetime) -> None:
    swept.load_thumbs(start)
    add_later_clicks(engine, latest)
