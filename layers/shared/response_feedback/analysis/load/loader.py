"""Load a window: recent thumbs from the index, and the rest from the snapshot if it can be used."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import duckdb

from response_feedback.analysis.calendar import INSTANT, Span
from response_feedback.analysis.engine import Engine, TookTooLong, new_engine
from response_feedback.analysis.load.arms import Arms
from response_feedback.analysis.load.budget import IN_A_REQUEST, Budget
from response_feedback.analysis.load.live import LiveAnswers, LiveThumbs
from response_feedback.analysis.load.run_answers import RunAnswers, marked_answers, swept_answers
from response_feedback.analysis.load.sample import Sample, load_sample
from response_feedback.analysis.load.sources import SnapshotSource
from response_feedback.analysis.load.thumbs import load_thumbs, rated_rows
from response_feedback.analysis.load.traffic import AllAnswers, load_traffic
from response_feedback.analysis.models import SnapshotState, SnapshotStatus
from response_feedback.analysis.question import Asked, Scope
from response_feedback.analysis.sql import between
from response_feedback.deadline import deadline
from response_feedback.errors import (
    SnapshotDamaged,
    SnapshotMissing,
    SnapshotPartial,
    SnapshotUnavailable,
)
from response_feedback.observability import degraded
from response_feedback.snapshot.columns import TABLE
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import STALE_AFTER
from response_feedback.snapshot.reading import TOO_LARGE
from response_feedback.table.table import Table

# A thumb's time is taken before its write lands, and a Scan can lag behind that.
OVERLAP = timedelta(minutes=2)
# Without a snapshot, any key will do: pseudonyms never leave the engine.
ANY_KEY = Key(b"")
_STATUSES: dict[type, SnapshotStatus] = {
    SnapshotMissing: "missing",
    SnapshotPartial: "partial",
    SnapshotDamaged: "damaged",
}


class FromSnapshot(NamedTuple):
    state: SnapshotState | None = None  # None if none is set up.
    key: Key = ANY_KEY
    rated: str | None = None  # The view of its thumbs.
    traffic: AllAnswers | None = None
    open_until: datetime | None = None  # If the engine can query its files: how far it is whole.
    sample: Sample | None = None


class Loaded(NamedTuple):
    """What was read, and how whole it is. Its engine has the relation of `load_thumbs`."""

    engine: Engine
    span: Span
    arms: Arms
    live: LiveAnswers
    snapshot: FromSnapshot


def loaded_into(
    engine: Engine,
    question: Asked,
    span: Span,
    live: LiveAnswers,
    snapshot: FromSnapshot | None = None,
) -> Loaded:
    snapshot = snapshot or FromSnapshot()
    pseudonym = cache(snapshot.key.pseudonym)
    rated = ((int(pseudonym(one.thumb.message.user_id)), one) for one in live.answers)
    names = snapshot.traffic.arms.names if snapshot.traffic else None
    arms = load_thumbs(engine, question, span, rated, snapshot.rated, names)
    return Loaded(engine, span, arms, live._replace(answers=()), snapshot)


class Loader:
    def __init__(
        self,
        table: Table,
        snapshot: SnapshotSource | None = None,
        budget: Budget = IN_A_REQUEST,
        progress: Callable[[str], None] = lambda _step: None,
        stopwatch: Callable[[], float] = time.monotonic,
    ) -> None:
        self._table = table
        self._snapshot = snapshot
        self._budget = budget
        self._progress = progress
        self._stopwatch = stopwatch

    @contextmanager
    def load(
        self, question: Asked, span: Span, now: datetime, *, with_traffic: bool = False
    ) -> Iterator[Loaded]:
        wanted = _Answers.SUMMED if with_traffic else _Answers.NONE
        with self._thumbs(question, span, now, wanted) as (engine, live, snapshot):
            yield loaded_into(engine, question, span, live, snapshot)

    @contextmanager
    def load_sampled(self, question: Asked, span: Span, now: datetime) -> Iterator[Loaded]:
        """With a sample of the last weeks' answers."""
        with self._thumbs(question, span, now, _Answers.SAMPLED) as (engine, live, snapshot):
            yield loaded_into(engine, question, span, live, snapshot)

    @contextmanager
    def load_run(
        self, question: Scope, marked: tuple[str, int] | None, now: datetime
    ) -> Iterator[tuple[Loaded, RunAnswers | None]]:
        """With answers that are newer than the last whole sweep. Athena cannot do this."""
        span = question.span(now)
        with self._thumbs(question, span, now, _Answers.AS_ROWS) as (engine, live, snapshot):
            answers, swept = None, (snapshot.open_until, snapshot.key)
            if marked:
                answers = marked_answers(engine, self._table, marked, span.start, now, swept)
            elif snapshot.open_until:
                answers = swept_answers(engine, snapshot.open_until, now)
            snapshot = snapshot._replace(traffic=answers and answers.summed(question, span))
            yield loaded_into(engine, question, span, live, snapshot), answers

    @contextmanager
    def swept(self) -> Iterator[tuple[Engine, datetime]]:
        """An engine on the snapshot alone, and how far that is whole."""
        if self._snapshot is None:
            raise SnapshotMissing("There is no snapshot.")
        whole = self._snapshot.files.find(self._table)
        with new_engine() as engine, self._snapshot.opened(whole, engine):
            yield engine, whole.as_of

    @contextmanager
    def _thumbs(
        self, question: Asked, span: Span, now: datetime, wanted: "_Answers"
    ) -> Iterator[tuple[Engine, LiveAnswers, FromSnapshot]]:
        started, live = self._stopwatch(), LiveThumbs(self._table, self._progress, self._stopwatch)
        with new_engine() as engine, ExitStack() as files:
            reading = _Reading(engine, files, live, question, span, now, started, wanted)
            with deadline(self._budget.joining):
                snapshot = self._from_snapshot(reading)
                # Whatever the snapshot did not give, as far as the time allows.
                if not snapshot.rated:
                    live.read_back_to(span.start, span.end, started + self._budget.reading)
                answers = live.joined(span.end, started + self._budget.joining)
            yield engine, answers, snapshot

    def _from_snapshot(self, reading: "_Reading") -> FromSnapshot:
        if self._snapshot is None:
            return FromSnapshot()
        try:
            return self._read(self._snapshot, reading)
        except SnapshotUnavailable as error:
            failure = error
        except TookTooLong:
            failure = SnapshotUnavailable(f"The snapshot took too long to read. {TOO_LARGE}")
        except duckdb.Error as error:
            cause = type(error).__name__  # Its text can quote a row.
            failure = SnapshotUnavailable(f"Reading the snapshot failed ({cause}). {TOO_LARGE}")
        status = _STATUSES.get(type(failure), "unavailable")
        if status in ("damaged", "unavailable"):
            degraded("the snapshot", failure.detail)
        return FromSnapshot(SnapshotState(status=status, detail=failure.detail))

    def _read(self, source: SnapshotSource, reading: "_Reading") -> FromSnapshot:
        engine, files, live, question, span, now, started, wanted = reading
        with deadline(self._budget.finding_snapshot):
            whole = source.files.find(self._table)
        state = _state_at(whole.as_of, now)
        # A stale one's thumbs may have been withdrawn since, but answers do not change.
        live_from = whole.as_of - OVERLAP if state.status == "ok" else span.start
        has_thumbs = span.start < live_from
        has_traffic = wanted is not _Answers.NONE and span.start < whole.as_of
        if not (has_thumbs or has_traffic) or (state.status != "ok" and whole.as_of < span.end):
            return FromSnapshot(state)

        # A click after the window's end still takes its thumb out of the window.
        until = max(now, span.end) if has_thumbs else span.end
        live.read_back_to(max(live_from, span.start), until, started + self._budget.reading)
        if live.complete_after:
            raise SnapshotUnavailable("Recent thumbs left no time to read the snapshot.")
        with deadline(started + self._budget.reading_snapshot - self._stopwatch()):
            extract = files.enter_context(source.opened(whole, engine))
            if has_thumbs:
                older = between("rated_at", span.start, min(span.end, live_from - INSTANT))
                extract("swept", rated_rows(question, TABLE, older))
            traffic = sample = None
            if has_traffic and wanted is _Answers.SUMMED and isinstance(question, Scope):
                traffic = load_traffic(engine, extract, question, span, whole.as_of, now)
            if has_traffic and wanted is _Answers.SAMPLED:
                sample = load_sample(engine, extract, question, span)
        rated = "swept" if has_thumbs else None
        return FromSnapshot(state, whole.key, rated, traffic, whole.as_of, sample)


class _Answers(Enum):
    """What is wanted of the snapshot's answers, besides its thumbs."""

    NONE = auto()
    SUMMED = auto()
    SAMPLED = auto()
    AS_ROWS = auto()


class _Reading(NamedTuple):
    engine: Engine
    files: ExitStack  # Keeps the snapshot's files in place.
    live: LiveThumbs
    question: Asked
    span: Span
    now: datetime
    started: float
    wanted: _Answers


def _state_at(as_of: datetime, now: datetime) -> SnapshotState:
    if now - as_of <= STALE_AFTER:
        return SnapshotState(status="ok", as_of=as_of.isoformat())
    detail = f"Part of the snapshot was last swept {(now - as_of) // timedelta(hours=1)} hours ago."
    return SnapshotState(status="stale", detail=detail, as_of=as_of.isoformat())
