"""Answer an agent's author, from one load of the two months that serves every agent."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime

from response_feedback.analysis.authors.models import AgentFeedback
from response_feedback.analysis.authors.months import agent_feedback, two_months
from response_feedback.analysis.calendar import Days
from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.question import Asked
from response_feedback.errors import TableUnavailable
from response_feedback.settings import Settings


class Agents:
    def __init__(self, loader: Loader, clock: Callable[[], datetime], settings: Settings) -> None:
        self._loader = loader
        self._now = clock
        self._minimum_n = settings.feedback_arm_minimum_n
        # Only ever the deployment's zone. With two, a caller could tell apart one evening's thumbs.
        self._question = Asked.deployed_with(settings)()
        self._one_at_a_time = threading.Lock()
        self._open = ExitStack()
        self._kept: tuple[tuple[datetime, tuple[Days, Days]], Loaded] | None = None

    def feedback(self, agent_id: str, caller_id: str) -> AgentFeedback:
        now, calendar = self._now(), self._question.calendar
        months = two_months(now, calendar)
        with self._one_at_a_time:
            loaded = self._loaded(months, now)
            return agent_feedback(loaded, agent_id, caller_id, months, calendar, self._minimum_n)

    def _loaded(self, months: tuple[Days, Days], now: datetime) -> Loaded:
        """Once an hour: authors are many, the index is the host's, and past weeks hardly change."""
        good_for = now.replace(minute=0, second=0, microsecond=0), months
        if self._kept is None or self._kept[0] != good_for:
            self._kept = None
            self._open.close()
            span = self._question.calendar.span(months[0].first, months[1].last)
            loaded = self._open.enter_context(
                self._loader.load(self._question, span, now, thumbs_only=True)
            )
            # Two partial answers could differ by one person's thumbs.
            if loaded.completeness.thumbs.unread:
                raise TableUnavailable("Not all of the two months' thumbs could be read in time.")
            self._kept = good_for, loaded
        return self._kept[1]
