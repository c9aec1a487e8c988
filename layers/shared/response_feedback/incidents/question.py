"""What an admin asks of the watch."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar

from pydantic import model_validator

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.dimensions import RELEASE, Dimension, Grouping, groupings
from response_feedback.analysis.question import Asked
from response_feedback.incidents.horizons import FOUR_WEEKS
from response_feedback.incidents.series import MIX_ONLY, TOOL_ERRORS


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
        order = ("agent", MIX_ONLY, "model", *self.own, RELEASE, TOOL_ERRORS.name)
        return {name: known[name] for name in order}

    @property
    def measured(self) -> list[Dimension]:
        """The watch weighs arms against the whole, so all must come from the same users."""
        return []

    def answers_from(self, span: Span) -> datetime:
        return span.end - timedelta(hours=FOUR_WEEKS.older)
