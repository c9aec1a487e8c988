"""Tell a table that we made from any other, where a session row may be the app's own.

Whatever makes a table puts one row in it that says so. The answer therefore needs no setting, and
a table with no such row is safely taken for the app's.
"""

from contextlib import suppress
from datetime import datetime, timedelta

from response_feedback.errors import TableRefused
from response_feedback.table import keys
from response_feedback.table.projections import Projection
from response_feedback.table.table import ROW_EXISTS, ConditionFailed, Table

# An app can start before the deploy that writes the row has finished.
ASK_AGAIN_AFTER = timedelta(minutes=15)


def is_own_table(table: Table) -> bool:
    """For the commands, which write nothing until they are told to."""
    key = keys.ownership_key(table.name or "")
    return any(table.query(keys.BASE, key["PK"]["S"], key["SK"]["S"], Projection.SESSION))


class Ownership:
    """For a writer, whose role may allow only UpdateItem. It asks rarely, and changes nothing."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._is_own = False
        self._asked_at: datetime | None = None

    def is_own_table(self) -> bool:
        now = self._table.now()
        is_due = self._asked_at is None or now - self._asked_at >= ASK_AGAIN_AFTER
        if is_due and not self._is_own:
            # A role can be held to one user's rows. A refusal can also pass, so it is not kept.
            with suppress(TableRefused):
                self._is_own = self._has_its_row()
                self._asked_at = now
        return self._is_own

    def _has_its_row(self) -> bool:
        key = keys.ownership_key(self._table.name or "")
        try:
            # An update needs something to do, and that row has no ttl.
            self._table.update(key, "REMOVE #ttl", {}, only_if=ROW_EXISTS, may_repeat=True)
        except ConditionFailed:
            return False
        return True
