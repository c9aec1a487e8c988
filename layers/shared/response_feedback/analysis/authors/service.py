"""Answer an agent's author, from one reading of the two months that serves every agent."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache

from response_feedback.analysis.authors.months import (
    AgentFeedback,
    ByWeek,
    agent_feedback,
    by_agent,
    span_of,
    two_months,
)
from response_feedback.analysis.fleet import Fleet
from response_feedback.errors import TableUnavailable


class Agents:
    def __init__(self, fleet: Fleet, clock: Callable[[], datetime], minimum_n: int) -> None:
        self._fleet = fleet
        self._now = clock
        self._minimum_n = minimum_n
        # Authors are many, the index is the host's, and completed weeks hardly change.
        self._read_once_for = lru_cache(maxsize=1)(self._read)

    def feedback(self, agent_id: str, caller_id: str) -> AgentFeedback:
        hour = self._now().replace(minute=0, second=0, microsecond=0)
        votes, name_of_user = self._read_once_for(hour)
        caller = name_of_user(caller_id)
        return agent_feedback(
            agent_id, votes.get(agent_id, {}), caller, two_months(hour), self._minimum_n
        )

    def _read(self, hour: datetime) -> tuple[dict[str, ByWeek], Callable[[str], str]]:
        gathered, name_of_user = self._fleet.each_thumb(span_of(*two_months(hour)))
        # Two partial answers could differ by one person's thumbs.
        if gathered.is_cut_short:
            raise TableUnavailable("Not all of the two months' thumbs could be read in time.")
        return by_agent(gathered.answers), name_of_user
