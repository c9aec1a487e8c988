"""One user's rows from a Scan, decoded, with a pseudonym in place of their id.

These are what a sweep keeps between two runs, so nothing here may be a raw row.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from response_feedback.answers.calls import Call
from response_feedback.answers.scores import MessageScores
from response_feedback.snapshot.key import Key
from response_feedback.table import keys, values
from response_feedback.table.costs import decode_calls
from response_feedback.table.feedback_codec import decode_feedback, decode_held, decode_key
from response_feedback.table.reading import decode_live
from response_feedback.table.scores import decode_scores
from response_feedback.table.sessions import decode_session, is_session_row, one_per_owner
from response_feedback.table.stamps import StampedThumb, decode_stamped
from response_feedback.table.values import Item
from response_feedback.thumbs.counters import LONGEST_CLICK
from response_feedback.thumbs.drift import Ledger, ThumbInTable
from response_feedback.thumbs.sessions import Session
from response_feedback.thumbs.thumb import MessageRef, StoredSignal, can_hold_thumbs

TimedSignal = tuple[StoredSignal, datetime]


@dataclass(slots=True)
class SessionRecords:
    calls: list[Call] = field(default_factory=list)
    undated: list[Call] = field(default_factory=list)
    thumbs: list[StampedThumb] = field(default_factory=list)
    signals: list[TimedSignal] = field(default_factory=list)
    scores: list[MessageScores] = field(default_factory=list)
    session_rows: list[Session] = field(default_factory=list)
    held: list[tuple[MessageRef, ThumbInTable]] = field(default_factory=list)


@dataclass
class UserRecords:
    rater: str
    sessions: dict[str, SessionRecords] = field(default_factory=dict)

    def add(
        self, items: Iterable[Item], key: Key, now: datetime, own_paths: Collection[str]
    ) -> None:
        pseudonym = keys.key(self.rater, "")["PK"]
        costs: dict[str, list[Item]] = defaultdict(list)
        feedback: list[Item] = []
        scores: list[Item] = []
        for as_stored in items:
            item = {**as_stored, "PK": pseudonym}
            sort_key = item["SK"]["S"]
            if sort_key.startswith(keys.COST_PREFIX):
                costs[_session_of_call(item)].append(item)
            elif sort_key.startswith(keys.FEEDBACK_PREFIX):
                feedback.append(item)
            elif sort_key.startswith(keys.SCORE_PREFIX):
                scores.append(item)
            elif is_session_row(item) and can_hold_thumbs((row := decode_session(item)).session_id):
                self._of(row.session_id).session_rows.append(row)

        for session_id, rows in costs.items():
            found = decode_calls(rows, now, own_paths)
            # The host puts no pattern on an id, so one that is not like an id could be any text.
            known_as = (
                session_id if can_hold_thumbs(session_id) else f"#{key.pseudonym(session_id)}"
            )
            self._of(known_as).calls += found.calls
            self._of(known_as).undated += found.undated
        self._add_feedback(feedback, now, own_paths)
        for scored in decode_live(scores, decode_scores, now):
            self._of(scored.message.session_id).scores.append(scored)

    def drifted_sessions(self, read_from: datetime, now: datetime) -> Iterator[str]:
        """A session with a click during the read is passed over: its rows may not match yet."""
        quiet_until = read_from - LONGEST_CLICK
        for session_id, records in self.sessions.items():
            if any((held.updated_at or quiet_until) > quiet_until for _, held in records.held):
                continue
            for session in one_per_owner(records.session_rows):
                if Ledger(session, dict(records.held)).has_drifted(now):
                    yield session_id

    def _add_feedback(self, items: list[Item], now: datetime, own_paths: Collection[str]) -> None:
        for item in items:
            if (held := decode_held(item)) and (found := decode_key(item)):
                self._of(found[0].session_id).held.append((found[0], held))

        def decode(item: Item) -> StampedThumb | TimedSignal | None:
            if values.text(item, "signal") != "implicit":
                return decode_stamped(item, own_paths)
            signal, at = decode_feedback(item), values.time_in(item, "updatedAt")
            return (signal, at or now) if isinstance(signal, StoredSignal) else None

        for row in decode_live(items, decode, now):
            if isinstance(row, StampedThumb):
                self._of(row.thumb.message.session_id).thumbs.append(row)
            else:
                self._of(row[0].message.session_id).signals.append(row)

    def _of(self, session_id: str) -> SessionRecords:
        if session_id not in self.sessions:
            self.sessions[session_id] = SessionRecords()
        return self.sessions[session_id]


def _session_of_call(item: dict[str, values.Attribute]) -> str:
    """A cost row that is in no session's index is still spend. It becomes a side call."""
    if values.text(item, keys.BY_SESSION.partition) and values.text(item, keys.BY_SESSION.sort):
        return keys.session_id_of(item)
    item[keys.BY_SESSION.sort] = {"S": item["SK"]["S"].rpartition("#")[0]}
    item.pop("messageId", None)
    return ""
