"""What the updates of a session's row and of an answer's row have in common."""

from typing import Any

from response_feedback.recording.inputs import OwnedSession
from response_feedback.table import keys, values
from response_feedback.table.values import Item


def in_session(session: OwnedSession) -> dict[str, Any]:
    return {
        keys.BY_SESSION.partition: keys.session_partition(session.session_id),
        "sessionId": session.session_id,
        "userId": session.user_id,
    }


def assignments(always: dict[str, Any], once: dict[str, Any]) -> tuple[str, Item]:
    parts = [f"#{name} = :{name}" for name in always]
    parts += [f"#{name} = if_not_exists(#{name}, :{name})" for name in once]
    operands = {f":{name}": values.encode(value) for name, value in (always | once).items()}
    return f"SET {', '.join(parts)}", operands
