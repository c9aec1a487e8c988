"""List and close incidents, record a check's, and send what is unsent."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.question import Asked
from response_feedback.errors import Conflict, IncidentNotFound, Unavailable
from response_feedback.incidents.messages import message_about
from response_feedback.incidents.models import Incident, IncidentList, Tracked
from response_feedback.incidents.store import Log, Store, Stored
from response_feedback.incidents.wording import shown
from response_feedback.messages.outbox import send_unsent, with_message
from response_feedback.messages.topic import Send
from response_feedback.observability import degraded
from response_feedback.settings import Settings


class Incidents(NamedTuple):
    store: Store
    settings: Settings
    send: Send | None  # With none, messages wait for a check that has one.
    now: Callable[[], datetime]

    def all(self, question: Asked) -> IncidentList:
        incidents = newest_first(self.store.read().log.incidents, question)
        return IncidentList(incidents=incidents, timezone=question.calendar.zone_name)

    def close(self, number: int, question: Asked) -> Incident:
        def closing(log: Log) -> Log:
            if (state := _numbered(log, number).state) != "open":
                raise Conflict(f"That incident is no longer open: it is {state}.")
            now = self.now()
            each = [one.ended("closed", now) if one.id == number else one for one in log.incidents]
            return self.changed(log, each, question)

        stored = self.store.update(self.store.read(), closing)
        try:
            self.tell(stored)
        except (Unavailable, Conflict) as error:  # It is closed, and the next check will say so.
            degraded("the message about a closed incident", error.detail)
        return shown(_numbered(stored.log, number), question)

    def changed(self, log: Log, incidents: Sequence[Tracked], question: Asked) -> Log:
        """The log gains a message for each incident that has opened or ended."""
        before = {one.id: one.state for one in log.incidents}
        log = log.holding(incidents)
        for one in log.incidents:
            if before.get(one.id) != one.state:
                message = message_about(one, question, self.settings.feedback_console_url)
                log = with_message(log, message, key=f"{one.id} {one.state}")
        return log

    def tell(self, stored: Stored) -> int:
        if not self.send:
            return 0
        return send_unsent(
            stored.log,
            self.send,
            self.now(),
            put=lambda log: self.store.put(log, stored),
            update=self.store.update,
        )


def newest_first(incidents: Sequence[Tracked], question: Asked) -> list[Incident]:
    """Of those that opened together, the clearest comes first."""
    ordered = sorted(incidents, key=lambda one: one.opened_at, reverse=True)
    return [shown(one, question) for one in ordered]


def _numbered(log: Log, number: int) -> Tracked:
    for one in log.incidents:
        if one.id == number:
            return one
    raise IncidentNotFound
