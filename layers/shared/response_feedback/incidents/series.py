"""A series: all answers, those of one arm, or those that had a tool error."""

from typing import NamedTuple

from response_feedback.analysis.dimensions import Dimension
from response_feedback.answers.facts import AsDimension

MIX_ONLY = "turnClass"  # It is held equal, but not watched.


class Series(NamedTuple):
    dimension: Dimension | None = None
    arm: str | None = None


def _tool_errors(count: int | None) -> str | None:
    return None if count is None else "some" if count else "none"


# No dimension of a deployer's has a space in its name.
TOOL_ERRORS = AsDimension("tool errors", _tool_errors)
OVERALL = Series()
TOOLS_FAILED = Series(TOOL_ERRORS.name, "some")
TOOLS_WORKED = Series(TOOL_ERRORS.name, "none")


def is_watched(series: Series) -> bool:
    return series.dimension != MIX_ONLY and series != TOOLS_WORKED
