"""What both the step and a person's requests work with."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.calendar import DAY, Calendar
from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.load.relation import Relation
from response_feedback.messages.topic import Send
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.store import Store
from response_feedback.settings import Settings


class Parts(NamedTuple):
    store: Store
    loader: Loader
    settings: Settings
    send: Send | None  # With none, messages wait for a step that has one.
    now: Callable[[], datetime]

    def read(
        self, runs: Sequence[Run], start: datetime, now: datetime
    ) -> AbstractContextManager[Relation]:
        """Guardrails need no thumbs, so it gives the answers even if those cannot be read."""
        marked = [(run.name, run.run) for run in runs if not run.terms.follows]
        span = Calendar().span(start, now + DAY)
        return self.loader.read(span, now, start, marked, thumbs_may_fail=True)
