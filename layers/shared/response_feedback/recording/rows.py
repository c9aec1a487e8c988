"""The session and cost rows of an app that has no writer of its own."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from response_feedback.recording.answer import Answer, OwnedSession
from response_feedback.table import keys, values
from response_feedback.table.table import ConditionFailed, Table
from response_feedback.table.values import Item
from response_feedback.thumbs.thumb import RETENTION

_IS_LATEST = "attribute_not_exists(#lastMessageAt) OR #lastMessageAt <= :lastMessageAt"


def write_answer(table: Table, answer: Answer) -> None:
    """A row's key says which call it is, and its first time stays, so a repeat changes nothing."""
    at = answer.answered_at.astimezone(UTC)
    for number, row in enumerate(answer.cost_rows()):
        call = f"{keys.COST_PREFIX}{answer.session_id}#{answer.message_id}#{number}"
        written_at = _spelt(at + timedelta(microseconds=number))  # Keeps the calls in order.
        once = {
            keys.BY_SESSION.sort: keys.COST_PREFIX + written_at,
            "timestamp": written_at,
            "ttl": int((at + RETENTION).timestamp()),
        }
        assignments = _assignments(_in_session(answer) | row, once)
        old = table.replace(keys.key(answer.user_id, call), *assignments)
        if number == 0:
            at = values.time_in(old, "timestamp") or at
    with suppress(ConditionFailed):
        _update_session(table, answer, {"lastMessageAt": _spelt(at)}, at, only_if=_IS_LATEST)


def mark_deleted(table: Table, session: OwnedSession) -> None:
    _update_session(table, session, {"deleted": True}, table.now())


def _update_session(
    table: Table, session: OwnedSession, changes: dict[str, Any], at: datetime, only_if: str = ""
) -> None:
    """Never a put, which would erase the counters."""
    always = _in_session(session) | {keys.BY_SESSION.sort: keys.SESSION_ROW} | changes
    table.update(
        keys.key(session.user_id, keys.current_session_row(session.session_id)),
        *_assignments(always, once={"createdAt": _spelt(at)}),
        only_if=only_if,
        may_repeat=True,
    )


def _in_session(session: OwnedSession) -> dict[str, Any]:
    return {
        keys.BY_SESSION.partition: keys.session_partition(session.session_id),
        "sessionId": session.session_id,
        "userId": session.user_id,
    }


def _assignments(always: dict[str, Any], once: dict[str, Any]) -> tuple[str, Item]:
    parts = [f"#{name} = :{name}" for name in always]
    parts += [f"#{name} = if_not_exists(#{name}, :{name})" for name in once]
    operands = {f":{name}": values.encode(value) for name, value in (always | once).items()}
    return f"SET {', '.join(parts)}", operands


def _spelt(at: datetime) -> str:
    return at.isoformat(timespec="microseconds")
