"""What a report takes from the snapshot, and what it says of one that it cannot use."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from response_feedback.analysis.dimensions import RatedAnswer
from response_feedback.analysis.question import Scope, Span
from response_feedback.analysis.report.assemble import FromSnapshot
from response_feedback.analysis.report.models import SnapshotState
from response_feedback.analysis.tallies import tally
from response_feedback.errors import (
    SnapshotDamaged,
    SnapshotMissing,
    SnapshotPartial,
    SnapshotUnavailable,
)
from response_feedback.observability import degraded
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import STALE_AFTER
from response_feedback.snapshot.reading import SnapshotFiles, WholeSnapshot
from response_feedback.snapshot.sql import Engine
from response_feedback.snapshot.store import Store
from response_feedback.snapshot.thumb_queries import (
    messages_rated_in,
    thumb_tallies,
    thumbs_between,
    thumbs_of_sessions,
)
from response_feedback.snapshot.traffic_queries import traffic_tallies
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import MessageRef, StoredThumb

OpenEngine = Callable[..., AbstractContextManager[Engine]]

# A thumb's time is taken before its write lands, and a Scan can lag behind that.
OVERLAP = timedelta(minutes=2)
INSTANT = timedelta(microseconds=1)
MOST_SINGLE_THUMBS = 400_000  # More would not fit in a function's memory.


class Swept(NamedTuple):
    found: FromSnapshot
    answers: Sequence[RatedAnswer] = ()  # The snapshot's thumbs that `found` does not count.
    name_of_user: Callable[[str], str] = str  # In both of those.


def renamed(thumb: StoredThumb, name_of_user: Callable[[str], str]) -> StoredThumb:
    user_id, session_id, index = thumb.message
    return StoredThumb(MessageRef(name_of_user(user_id), session_id, index), *thumb[1:])


class Usable(NamedTuple):
    """A snapshot that can add to this report."""

    state: SnapshotState
    key: Key
    files: WholeSnapshot
    as_of: datetime
    live_from: datetime  # The snapshot gives the window's thumbs before this.


class SnapshotReader:
    def __init__(self, store: Store, open_engine: OpenEngine) -> None:
        self._store = SnapshotFiles(store)
        self._open_engine = open_engine

    def check(self, table: Table, span: Span, now: datetime) -> Usable | SnapshotState:
        try:
            return self._checked(table, span, now)
        except SnapshotUnavailable as error:
            return state_after(error)

    def read(
        self, usable: Usable, question: Scope, span: Span, live: Sequence[StoredThumb]
    ) -> Swept:
        """`live` is every thumb since `live_from`. Each replaces the snapshot's for its message."""
        pseudonym = cache(usable.key.pseudonym)
        older = span.start, min(span.end, usable.live_from - INSTANT)
        with self._open_engine(self._store, usable.key, usable.files) as engine:
            traffic = None
            if span.start < usable.as_of:
                traffic = traffic_tallies(engine, question, span, usable.as_of)
            if usable.live_from <= span.start:
                return Swept(FromSnapshot(usable.state, None, traffic))
            thumbs = thumb_tallies(engine, question, *older)
            # Sending the live thumbs to the engine would need write access to Athena. So a session
            # in which one replaces an older thumb comes out of its tallies, to be counted here.
            recent = {renamed(thumb, pseudonym).message for thumb in live}
            counted: dict[str, bool] = {}
            changed = set()
            sessions = {message.session_id for message in recent}
            for message, is_joined in messages_rated_in(engine, sessions, *older):
                counted[message.session_id] = is_joined or counted.get(message.session_id, False)
                if message in recent:
                    changed.add(message.session_id)
            taken_out = list(thumbs_of_sessions(engine, changed, *older))
        thumbs.add(tally(taken_out, question), times=-1)
        standing = [answer for answer in taken_out if answer.thumb.message not in recent]
        counted = {name: is_joined for name, is_joined in counted.items() if name not in changed}
        return Swept(FromSnapshot(usable.state, thumbs, traffic, counted), standing, pseudonym)

    def read_each(self, usable: Usable, span: Span, live: Sequence[StoredThumb]) -> Swept:
        """As `read`, but it gives the thumbs one by one, and no tallies."""
        if usable.live_from <= span.start:
            return Swept(FromSnapshot(usable.state))
        pseudonym, end = cache(usable.key.pseudonym), min(span.end, usable.live_from - INSTANT)
        with self._open_engine(self._store, usable.key, usable.files) as engine:
            older = thumbs_between(engine, span.start, end, most=MOST_SINGLE_THUMBS + 1)
        if len(older) > MOST_SINGLE_THUMBS:
            raise SnapshotUnavailable("The snapshot has too many thumbs to read one by one.")
        recent = {renamed(thumb, pseudonym).message for thumb in live}
        standing = [answer for answer in older if answer.thumb.message not in recent]
        return Swept(FromSnapshot(usable.state), standing, pseudonym)

    def _checked(self, table: Table, span: Span, now: datetime) -> Usable | SnapshotState:
        try:
            whole = self._store.find(table)
        except SnapshotMissing as error:
            return SnapshotState(status="missing", detail=error.detail)
        except SnapshotPartial as error:
            return SnapshotState(status="partial", detail=error.detail)
        key, as_of, _ = whole
        if now - as_of <= STALE_AFTER:
            state = SnapshotState(status="ok", as_of=as_of.isoformat())
            return Usable(state, key, whole, as_of, live_from=max(as_of - OVERLAP, span.start))
        detail = (
            f"Part of the snapshot was last swept {(now - as_of) // timedelta(hours=1)} hours ago."
        )
        state = SnapshotState(status="stale", detail=detail, as_of=as_of.isoformat())
        # Its thumbs may have been withdrawn since, but answers that were given do not change.
        return (
            Usable(state, key, whole, as_of, live_from=span.start) if span.end <= as_of else state
        )


def state_after(error: SnapshotUnavailable) -> SnapshotState:
    degraded("the snapshot", error.detail)
    is_damaged = isinstance(error, SnapshotDamaged)
    return SnapshotState(status="damaged" if is_damaged else "unavailable", detail=error.detail)
