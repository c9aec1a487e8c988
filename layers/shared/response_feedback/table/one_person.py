"""Every row of one user, for an access request or an erasure. Nothing is skipped."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from response_feedback.answers.scores import Score
from response_feedback.answers.turn_facts import Turn
from response_feedback.table import keys, values
from response_feedback.table.costs import decode_calls
from response_feedback.table.feedback_codec import decode_key
from response_feedback.table.ownership import is_own_table
from response_feedback.table.projections import Projection
from response_feedback.table.reading import is_withdrawal
from response_feedback.table.recorded_rows import is_the_recorders
from response_feedback.table.scores import decode_scores
from response_feedback.table.sessions import is_session_row
from response_feedback.table.stamps import StampedThumb, decode_stamped
from response_feedback.table.table import Table
from response_feedback.table.values import Item
from response_feedback.thumbs.thumb import MessageId, MessageRef, SignalKind

_LAST_SECOND = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


class HeldRow(NamedTuple):
    """A part that is missing or cannot be read is None."""

    message: MessageRef | None
    signal: SignalKind | None
    thumb: StampedThumb | None
    is_withdrawal: bool
    clicks: int | None
    updated_at: datetime | None
    requested_at: datetime | None
    expires_at: datetime | None


class HeldCost(NamedTuple):
    row: str
    session_id: str
    message_id: MessageId | None
    facts: Turn  # Of this row alone, which can be one attempt or one helper's part.
    expires_at: datetime | None


class HeldScores(NamedTuple):
    row: str
    session_id: str
    message_id: MessageId | None
    scores: list[Score]  # The oldest come first.
    expires_at: datetime | None


class HeldSession(NamedTuple):
    row: str
    session_id: str
    last_message_at: datetime | None
    expires_at: datetime | None


class OtherRows(NamedTuple):
    """Those that are not feedback. Ours are listed, and the app's are only counted."""

    scores: list[HeldScores]
    costs: list[HeldCost]
    sessions: list[HeldSession]
    apps_costs: int
    apps_sessions: int


def rows_held_on(table: Table, user_id: str) -> Iterator[HeldRow]:
    """From the base table, which also has thumbs that lack index keys or are about to expire."""
    partition = keys.user_partition(user_id)
    for item in table.query(keys.BASE, partition, keys.FEEDBACK_PREFIX, Projection.ALL_FEEDBACK):
        message, signal = decode_key(item) or (None, None)
        yield HeldRow(
            message,
            signal,
            decode_stamped(item, table.own_paths),
            is_withdrawal=is_withdrawal(item),
            clicks=values.integer(item, "count"),
            updated_at=values.time_in(item, "updatedAt"),
            requested_at=_since_1970(values.number(item, "requestedAt"), per_second=1000),
            expires_at=_expiry(item),
        )


def other_rows_of(table: Table, user_id: str, session_id: str | None = None) -> OtherRows:
    def rows(prefix: str, projection: Projection) -> Iterator[Item]:
        items = table.query(keys.BASE, keys.user_partition(user_id), prefix, projection)
        return (item for item in items if session_id in (None, keys.session_id_of(item)))

    # A score row is not in the session index, so only its key names its session.
    partition, prefix = keys.user_partition(user_id), keys.score_prefix(session_id)
    scores = list(map(_held_scores, table.query(keys.BASE, partition, prefix, Projection.SCORES)))
    costs, apps_costs = [], 0
    for item in rows(keys.COST_PREFIX, Projection.WRITTEN):
        if is_the_recorders(item):
            costs.append(_held_cost(table, item))
        else:
            apps_costs += 1
    session_items = filter(is_session_row, rows(keys.SESSION_PREFIX, Projection.SESSION))
    sessions = list(map(_held_session, session_items))
    if is_own_table(table):
        return OtherRows(scores, costs, sessions, apps_costs, apps_sessions=0)
    return OtherRows(scores, costs, [], apps_costs, apps_sessions=len(sessions))


def _held_scores(item: Item) -> HeldScores:
    row, found = item["SK"]["S"], decode_scores(item)
    scores = sorted(found.scores if found else (), key=lambda one: (one.given_at, one.id.text))
    message_id = found.message.message_id if found else None
    return HeldScores(row, row.split("#")[1], message_id, scores, _expiry(item))


def _held_cost(table: Table, item: Item) -> HeldCost:
    # Without its ttl, because a row that has expired is held until DynamoDB deletes it.
    lasting = {name: value for name, value in item.items() if name != "ttl"}
    dated, undated = decode_calls([lasting], table.now(), table.own_paths)
    (call,) = *dated, *undated
    facts = Turn._make(call.facts())
    return HeldCost(
        item["SK"]["S"], keys.session_id_of(item), call.message_id, facts, _expiry(item)
    )


def _held_session(item: Item) -> HeldSession:
    last_message_at = values.time_in(item, "lastMessageAt")
    return HeldSession(item["SK"]["S"], keys.session_id_of(item), last_message_at, _expiry(item))


def _expiry(item: Item) -> datetime | None:
    return _since_1970(values.number(item, "ttl"), per_second=1)


def _since_1970(ticks: float | None, per_second: int) -> datetime | None:
    if ticks is None or not 0 <= ticks / per_second < _LAST_SECOND:
        return None
    return datetime.fromtimestamp(ticks / per_second, UTC)
