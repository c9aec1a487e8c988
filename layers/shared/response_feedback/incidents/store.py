"""The incidents, in one record of the state table, so that one write settles a whole check."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple, Self

from pydantic import Field

from response_feedback.incidents.models import Tracked
from response_feedback.messages.outbox import Unsent
from response_feedback.model import Output
from response_feedback.state.records import Record, Records, until_written
from response_feedback.table.keys import INCIDENTS
from response_feedback.table.table import Table

RECORD = "incidents"
MOST_ENDED = 50  # A row holds 400 KB.


class Log(Output):
    incidents: list[Tracked] = Field(default=[])  # The oldest first.
    last_id: int = 0
    unsent: list[Unsent] = Field(default=[])
    sending_since: datetime | None = None

    def holding(self, incidents: Sequence[Tracked]) -> Self:
        """It numbers the new ones, and forgets those that ended longest ago."""
        numbered, last_id = [], self.last_id
        for one in incidents:
            last_id += one.id is None
            numbered.append(one if one.id else one.model_copy(update={"id": last_id}))
        ended = sorted((one.ended_at, one.id) for one in numbered if one.ended_at)
        forgotten = {number for _, number in ended[:-MOST_ENDED]}
        kept = [one for one in numbered if one.id not in forgotten]
        return self.model_copy(update={"incidents": kept, "last_id": last_id})


class Stored(NamedTuple):
    log: Log
    record: Record | None  # None until the first incident.


class Store:
    def __init__(self, state_table: Table) -> None:
        self.exists = bool(state_table.name)
        self._records = Records(state_table, INCIDENTS)

    def read(self) -> Stored:
        for record in self._records.all():
            if record.name == RECORD:
                return Stored(record.read_as(Log), record)
        return Stored(Log(), None)

    def put(self, log: Log, replacing: Stored) -> Stored:
        return Stored(log, self._records.put(RECORD, log, replacing.record))

    def update(self, stored: Stored, change: Callable[[Log], Log]) -> Stored:
        def changed(read: Stored) -> Log | None:
            return None if (log := change(read.log)) == read.log else log

        return until_written(stored, changed, self.put, self.read)
