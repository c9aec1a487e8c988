"""Write the cost row of an app that has no writer of its own. Each write can be repeated."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from response_feedback.recording.cost_row import OF_THE_END
from response_feedback.recording.inputs import Message
from response_feedback.recording.writing.session_row import SessionRows
from response_feedback.recording.writing.updates import assignments, in_session
from response_feedback.table import keys, values
from response_feedback.table.table import ConditionFailed, Table
from response_feedback.table.values import Item
from response_feedback.thumbs.thumb import expiry_of, is_preview

_HAS_NOT_ENDED = "attribute_not_exists(#modelInfo.#recorded.#calls)"


class AnswerRow:
    """`block` tells it from the other rows of its message. Its first time stays."""

    def __init__(
        self, table: Table, sessions: SessionRows, message: Message, block: str, at: datetime
    ) -> None:
        self._table = table
        self._sessions = sessions
        self._message = message
        self.at = at.astimezone(UTC)
        sort_key = f"{keys.recorded_prefix(message.session_id)}{message.message_id}#{block}"
        self._key = keys.key(message.user_id, sort_key)
        self._is_kept = not is_preview(message.session_id)
        self._has_session = False

    def make_session(self) -> None:
        if self._is_kept and not self._has_session:
            self._sessions.answered(self._message, self.at)
            self._has_session = True

    def announce(self, row: dict[str, Any]) -> None:
        """Writes an open answer, so that one whose end is never written still counts."""
        if self._is_kept:
            with suppress(ConditionFailed):  # Its end got there first.
                self._table.update(
                    self._key, *self._setting(row), only_if=_HAS_NOT_ENDED, may_repeat=True
                )

    def write(self, row: dict[str, Any]) -> None:
        if not self._is_kept:
            return
        expression, operands = self._setting(row)
        if unknown := [f"#{name}" for name in OF_THE_END if name not in row]:
            expression += f" REMOVE {', '.join(unknown)}"
        old = self._table.replace(self._key, expression, operands)
        self.at = values.time_in(old, "timestamp") or self.at
        self.make_session()

    def _setting(self, row: dict[str, Any]) -> tuple[str, Item]:
        once = {
            keys.BY_SESSION.sort: keys.COST_PREFIX + values.spelt(self.at),
            "timestamp": values.spelt(self.at),
            "ttl": expiry_of(self.at),
        }
        # Every write moves the row in the index, so that readers of what is new see the change.
        by_time = {
            keys.BY_TIME.partition: keys.answer_partition(self._message.session_id),
            keys.BY_TIME.sort: values.spelt(self._table.now()),
        }
        return assignments(in_session(self._message) | by_time | row, once)
