"""What an admin asks of the watch."""

from functools import cached_property
from typing import Any

from pydantic import model_validator

from response_feedback.analysis.dimensions import Dimension, Sorter, sorters
from response_feedback.analysis.question import Asked

# Of two that explain a drop equally well, the first is named first.
WATCHED = ("appVersion", "model", "agent")


class WatchQuestion(Asked):
    """Its zone changes only how a drop is told, since the watch looks back by hours."""

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, sent: dict[str, str]) -> dict[str, Any]:
        return cls._built_in(sent)  # The route has always ignored other parameters.

    @cached_property
    def dimensions(self) -> dict[Dimension, Sorter]:
        return {name: sorters(None, {})[name] for name in WATCHED}
