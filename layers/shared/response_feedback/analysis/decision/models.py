"""The shape of the answer to "keep it, or roll it back?"."""

from datetime import date
from typing import Literal

from pydantic import Field

from response_feedback.analysis.completeness import Completeness
from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.guardrails import Durations, Guardrail
from response_feedback.analysis.models import (
    Caution,
    Compared,
    Difference,
    Filters,
    LeftOut,
    Saving,
    Shortage,
    SnapshotState,
    TrafficRate,
    Window,
)
from response_feedback.analysis.wording import quoted
from response_feedback.model import Output

Choice = Literal["keep", "rollBack", "wait"]


class DailyResult(Output):
    """The decision on the thumbs up to the end of one day. The last also has the guardrails'."""

    date: date
    decision: Choice
    difference: Difference | None
    of_candidate: Compared
    of_control: Compared


class ArmSignals(Output):
    answers: int
    copy_rate: TrafficRate | None
    retry_rate: TrafficRate | None
    rated_share: TrafficRate | None


class ImplicitSignals(Output):
    """From every answer. They never change the decision, and their intervals are for one look."""

    candidate: ArmSignals
    control: ArmSignals


class Obstacle(Output):
    """What stands in the way of a decision, other than a lack of thumbs."""

    code: Literal[
        "cutShort",
        "notRead",
        "unproven",
        "notBegun",
        "filter",
        "unknownArm",
        "closed",
        "stopped",
        "leftOut",
    ] = Field(
        description="cutShort: some thumbs could not be read. notRead: the thumbs say keep, but "
        "the other answers could not be read. unproven: the thumbs say keep, but a guardrail does "
        "not yet hold. notBegun, closed: the window is in the future, or over. filter, "
        "unknownArm: it matches no answer. stopped: an arm gets no more answers. leftOut: over "
        "half of the candidate's thumbs have no counterpart."
    )
    sentence: str


class Decision(Output):
    decision: Choice
    sentence: str = ""
    dimension: Dimension
    control: str
    candidate: str
    names: dict[str, str] = Field(
        default={}, description="For a rollout's two sides, what each was given, if that is known."
    )
    difference: Difference | None = Field(
        description="Candidate minus control. Its interval holds however often it is looked at."
    )
    slightly_worse: bool = Field(description="Kept, though surely worse, by less than the margin.")
    saving: Saving | None = Field(description="With rollBack, it is what rolling back will cost.")
    days_needed: int | None = Field(
        description="With wait: roughly how many more, if the rates hold. Null if over a year."
    )
    obstacle: Obstacle | None = Field(description="With wait: set if more thumbs cannot help.")
    short: Shortage | None
    guardrails: list[Guardrail]
    durations: Durations | None = Field(description="Null if no answers were read.")
    warnings: list[Caution]
    of_candidate: Compared
    of_control: Compared
    left_out: LeftOut
    within: list[Dimension]
    signs: ImplicitSignals | None = Field(description="Null if no answers were read.")
    history: list[DailyResult]
    margin_points: float
    guard_margin_points: float
    slow_after_ms: int | None
    minimum_n: int
    planned_share: float | None
    window: Window
    completeness: Completeness | None = Field(
        default=None, description="Null in a check that an earlier release stored."
    )
    filters: Filters
    snapshot: SnapshotState | None
    price_note: str | None = Field(default=None, description="Set if any dollars are list prices.")

    def named(self, arm: str) -> str:
        """An arm as a sentence has it."""
        return quoted(self.names.get(arm, arm))
