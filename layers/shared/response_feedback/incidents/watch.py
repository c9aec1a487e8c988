"""Take one check: read the incidents, judge, write conditionally, and send."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from response_feedback.analysis.fleet import Fleet
from response_feedback.errors import Conflict, Unavailable
from response_feedback.incidents.detector import Detection, Detector, span_before
from response_feedback.incidents.messages import message_about
from response_feedback.incidents.models import Tracked, WatchResult
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.service import Incidents, newest_first
from response_feedback.incidents.store import Log, Stored
from response_feedback.observability import degraded

# With no state, a drop is told when it is first found, and then in the UTC hours that this divides.
REMINDS_EVERY_HOURS = 8


class Recorded(NamedTuple):
    result: WatchResult
    sent: int = 0
    problem: Unavailable | None = None  # With the state or the topic. The check itself was made.


class Watch(NamedTuple):
    fleet: Fleet
    incidents: Incidents

    def preview(self, question: WatchQuestion) -> WatchResult:
        """What a check would record now. It changes nothing."""
        stored, problem = self._read()
        if problem:
            degraded("the incidents", problem.detail)
        with self._watching(question) as check_as_of:
            checked = check_as_of(0).after(stored.log.incidents if stored else [])
        return _with(checked.result, checked.incidents, question, are_tracked=bool(stored))

    def record(self, question: WatchQuestion) -> Recorded:
        stored, problem = self._read()
        known = stored.log.incidents if stored else []
        with self._watching(question) as check_as_of:
            checked = check_as_of(0).after(known)
            try:
                stored = stored and self._put(stored, checked, question)
            except Unavailable as error:
                stored, problem = None, error
            new = checked.incidents[len(known) :]
            due = [] if stored else _due_with_no_state(new, known, check_as_of)
        incidents = stored.log.incidents if stored else checked.incidents
        result = _with(checked.result, incidents, question, are_tracked=bool(stored))
        try:
            sent = self.incidents.tell(stored) if stored else self._tell_unrecorded(due, question)
        except Unavailable as error:
            return Recorded(result, problem=error)
        return Recorded(result, sent, problem)

    @contextmanager
    def _watching(self, question: WatchQuestion) -> Iterator[Callable[[int], Detector]]:
        """Gives the detector as of so many hours ago. Use each before asking for the next."""
        now = self.incidents.now()
        with self.fleet.loader.load(question, span_before(now), now) as loaded:
            yield partial(Detector, question, loaded, self.fleet.minimum_n)

    def _read(self) -> tuple[Stored | None, Unavailable | None]:
        store = self.incidents.store
        try:
            return store.read() if store.exists else None, None
        except Unavailable as error:
            return None, error

    def _put(self, stored: Stored, checked: Detection, question: WatchQuestion) -> Stored:
        store = self.incidents.store

        def change(latest: Log) -> Log:
            if latest.incidents != stored.log.incidents:
                return latest  # An admin or another check got there first. The next check goes on.
            return self.incidents.changed(latest, checked.incidents, question)

        with suppress(Conflict):
            return store.update(stored, change)
        return store.read()

    def _tell_unrecorded(self, due: Sequence[Tracked], question: WatchQuestion) -> int:
        if not (send := self.incidents.send):
            return 0
        for one in due:
            send(message_about(one, question, self.incidents.settings.feedback_console_url))
        return len(due)


def _due_with_no_state(
    new: Sequence[Tracked], known: Sequence[Tracked], check_as_of: Callable[[int], Detector]
) -> Sequence[Tracked]:
    """Nothing remembers what was told, so this works out what the last checks would have found."""
    if not new or new[0].opened_at.hour % REMINDS_EVERY_HOURS == 0:
        return new
    for ago in range(1, REMINDS_EVERY_HOURS):
        if found := check_as_of(ago).after(known).incidents[len(known) :]:
            was_raised = any(one.raises_alarm for one in found)
            if not (new := [one for one in new if one.raises_alarm and not was_raised]):
                break
    return new


def _with(
    result: WatchResult, incidents: Sequence[Tracked], question: WatchQuestion, *, are_tracked: bool
) -> WatchResult:
    shown = newest_first(incidents, question)
    return result.model_copy(update={"incidents": shown, "incidents_tracked": are_tracked})
