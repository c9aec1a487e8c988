"""What the state table adds to a report: its incidents, and the rollouts."""

from collections.abc import Callable
from datetime import datetime
from typing import Self, TypeVar

from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.models import Window
from response_feedback.analysis.question import Question
from response_feedback.analysis.wording import Quote
from response_feedback.errors import FeedbackError
from response_feedback.incidents.models import Incident
from response_feedback.incidents.store import Store as IncidentStore
from response_feedback.incidents.wording import shown
from response_feedback.model import Output
from response_feedback.observability import degraded
from response_feedback.rollouts.models import RolloutList
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.service import Rollouts
from response_feedback.rollouts.store import Store as RolloutStore
from response_feedback.settings import Settings

T = TypeVar("T")


class Events(Output):
    """Each is None if it was not read, which does not mean that there are none."""

    incidents: list[Incident] | None = None  # Open, or in the window. The newest come first.
    rollouts: RolloutList | None = None

    def quoting_with(self, quote: Quote, question: Question) -> Self:
        """With the names in its incidents' sentences quoted in another way."""
        incidents = self.incidents and [shown(one, question, quote) for one in self.incidents]
        return self.model_copy(update={"incidents": incidents})


def read_events(question: Question, window: Window, loader: Loader, settings: Settings) -> Events:
    """`loader` gives the answers that a kept rollout's saving is counted from."""
    if not settings.feedback_state_table:
        return Events()
    state_table = loader.table.beside(settings.feedback_state_table)
    start, end = map(datetime.fromisoformat, (window.start, window.end))

    def incidents() -> list[Incident]:
        return [
            shown(one, question)
            for one in reversed(IncidentStore(state_table).read().log.incidents)
            if not one.ended_at or (one.start <= end and one.ended_at >= start)
        ]

    rollouts = Rollouts(Parts(RolloutStore(state_table), loader, settings, None, loader.table.now))
    return Events(
        incidents=_if_readable("the incidents", incidents),
        rollouts=_if_readable("the rollouts", rollouts.all),
    )


def _if_readable(what: str, read: Callable[[], T]) -> T | None:
    try:
        return read()
    except FeedbackError as error:
        degraded(what, error.detail)
        return None
