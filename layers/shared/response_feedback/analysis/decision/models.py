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
from response_feedback.analysis.scores import Agreement, ComparedScore
from response_feedback.analysis.wording import quoted
from response_feedback.model import Output

Choice = Literal["keep", "rollBack", "wait"]
DecidedBy = Literal["thumbs", "score", "guardrail"]
NeedCode = Literal["range", "guardrails", "agreement", "thumbs", "coverage", "variation"]


class DailyResult(Output):
    """The decision on the thumbs up to the end of one day. The last is the whole decision.

    With `decideBy`, its figures are still the thumbs', and they can keep on no earlier day.
    """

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
        description="cutShort: some thumbs could not be read. notRead: answers that a keep needs "
        "could not be read. unproven: the thumbs say keep, but a guardrail does "
        "not yet hold. notBegun, closed: the window is in the future, or over. filter, "
        "unknownArm: it matches no answer. stopped: an arm gets no more answers. leftOut: over "
        "half of the candidate's thumbs have no counterpart."
    )
    sentence: str


class Need(Output):
    """One of the things that a keep by a score needs."""

    code: NeedCode = Field(
        description="range: the score is surely within the margin. guardrails: they hold. "
        "agreement: thumbs vouch for the judge, or it is trusted. thumbs: they do not look worse "
        "than the margin. coverage: both sides are scored equally often, rated or not. "
        "variation: the score varies."
    )
    label: str
    met: bool
    needs_a_person: bool = Field(description="It is not met, and more days are unlikely to help.")
    sentence: str


class Decision(Output):
    decision: Choice
    decided_by: DecidedBy | None = Field(
        default=None, description="Null with wait, and in a check that an earlier release stored."
    )
    sentence: str = ""
    dimension: Dimension
    control: str
    candidate: str
    names: dict[str, str] = Field(
        default={}, description="For a rollout's two sides, what each was given, if that is known."
    )
    difference: Difference | None = Field(
        description="In the down rate, candidate minus control. Its interval holds however often "
        "it is looked at."
    )
    slightly_worse: bool = Field(description="Kept, though surely worse, by less than the margin.")
    saving: Saving | None = Field(description="With rollBack, it is what rolling back will cost.")
    days_needed: int | None = Field(
        description="With wait: roughly how many more, if the rates hold. Null if over a year."
    )
    obstacle: Obstacle | None = Field(description="With wait: set if more thumbs cannot help.")
    short: Shortage | None
    guardrails: list[Guardrail]
    decide_by: str | None = Field(
        default=None, description="The score that decides, with its version. Null for the thumbs."
    )
    trust_score: bool = False
    needs: list[Need] = Field(default=[], description="With decideBy: all that a keep needs.")
    agreement: Agreement | None = Field(default=None, description="Of the score that decides.")
    scores: list[ComparedScore] = Field(
        default=[], description="The one that decides comes first, and then the commonest."
    )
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

    @property
    def deciding_score(self) -> ComparedScore | None:
        return next((one for one in self.scores if one.id.text == self.decide_by), None)

    @property
    def missing(self) -> list[Need]:
        return [one for one in self.needs if not one.met]

    @property
    def least_harm(self) -> float | None:
        """The kinder end of the range of the score if that decided, and else of the thumbs'."""
        if self.decided_by == "score" and self.deciding_score:
            return self.deciding_score.least_harm
        return self.difference.low if self.difference else None

    def named(self, arm: str) -> str:
        """An arm as a sentence has it."""
        return quoted(self.names.get(arm, arm))
