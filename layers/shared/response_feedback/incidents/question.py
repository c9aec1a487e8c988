"""What an admin asks of the watch."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar

from pydantic import model_validator

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.dimensions import RELEASE, Dimension, Grouping, groupings
from response_feedback.analysis.measures import Measure
from response_feedback.analysis.question import Asked
from response_feedback.incidents.horizons import FOUR_WEEKS
from response_feedback.incidents.measures import BY_A_NEWER_RECORDER, watched_measures
from response_feedback.incidents.series import KEPT_ROLLOUTS, MIX_ONLY, TOOL_ERRORS


class WatchQuestion(Asked):
    """Its zone sets the weekdays, and the times in its sentences."""

    sample_size: ClassVar[int] = 100_000

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, sent: dict[str, str]) -> dict[str, Any]:
        return cls._built_in(sent)  # The route has always ignored other parameters.

    @cached_property
    def dimensions(self) -> dict[Dimension, Grouping]:
        """Of two that explain a drop equally well, the first is named first."""
        known = groupings(None, self.own) | {TOOL_ERRORS.name: Grouping(TOOL_ERRORS, "tool_errors")}
        known[KEPT_ROLLOUTS.name] = Grouping(KEPT_ROLLOUTS, "rollouts")
        order = ("agent", MIX_ONLY, "model", *self.own, RELEASE, KEPT_ROLLOUTS.name)
        return {name: known[name] for name in (*order, TOOL_ERRORS.name)}

    @property
    def guardrails(self) -> list[Measure]:
        return watched_measures()

    @property
    def measured(self) -> list[Dimension]:
        """The watch weighs arms against the whole, so all must come from the same users."""
        return []

    @property
    def also_reads(self) -> dict[str, str]:
        return {"by_a_newer_recorder": BY_A_NEWER_RECORDER}

    def answers_from(self, span: Span) -> datetime:
        return span.end - timedelta(hours=FOUR_WEEKS.older)
