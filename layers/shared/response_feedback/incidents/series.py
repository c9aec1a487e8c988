"""A series: all answers, those of one arm or kept rollout, or those that had a tool error."""

from typing import NamedTuple

from response_feedback.analysis.dimensions import Dimension
from response_feedback.answers.facts import AsDimension
from response_feedback.answers.marks import read_mark
from response_feedback.answers.stored_maps import own_values_in

MIX_ONLY = "turnClass"  # It is held equal, but not watched.
_AND = " + "


class Series(NamedTuple):
    dimension: Dimension | None = None
    arm: str | None = None


def _tool_errors(count: int | None) -> str | None:
    return None if count is None else "some" if count else "none"


def _kept_rollouts(stored: str | None) -> str | None:
    marks = (read_mark(name, code) for name, code in own_values_in(stored).items())
    return _AND.join(mark.name for mark in marks if mark and mark.arm == "kept") or None


# No dimension of a deployer's has a space in its name.
TOOL_ERRORS = AsDimension("tool errors", _tool_errors)
KEPT_ROLLOUTS = AsDimension("kept rollout", _kept_rollouts)
OVERALL = Series()
TOOLS_FAILED = Series(TOOL_ERRORS.name, "some")
TOOLS_WORKED = Series(TOOL_ERRORS.name, "none")


def rollouts_in(series: Series) -> list[str]:
    """An answer can be under several kept rollouts, and its arm then names them all."""
    return str(series.arm).split(_AND)


def is_watched(series: Series) -> bool:
    return series.dimension != MIX_ONLY and series != TOOLS_WORKED
