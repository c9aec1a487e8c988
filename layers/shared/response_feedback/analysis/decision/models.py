"""The shape of the answer to "keep it, or roll it back?"."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field, computed_field

from response_feedback.analysis.completeness import Completeness
from response_feedback.analysis.decision.advice import advice
from response_feedback.analysis.decision.summary import summarised
from response_feedback.analysis.decision.wording import decision_sentence, does_harm
from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.guardrails import Durations, Guardrail
from response_feedback.analysis.models import (
    DOES_HARM,
    Caution,
    Compared,
    Difference,
    EstimatedCosts,
    Filters,
    LeftOut,
    Saving,
    Shortage,
    SnapshotState,
    TrafficRate,
    Window,
)
from response_feedback.analysis.scores import Agreement, ComparedScore
from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.analysis.thumbs_verdict import ThumbsVerdict, thumbs_verdict
from response_feedback.analysis.wording import side_name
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


class DailyMeasure(Output):
    """Each list has an entry for each date. A value is null if its n is too small for a rate.

    An n counts what its value rests on. It is null if that day was not read, or not tracked.
    """

    measure: str
    candidate: list[float | None]
    candidate_n: list[int | None]
    control: list[float | None]
    control_n: list[int | None]


class DailySeries(Output):
    """Each side's plain value on each day by itself: a rate, a score's mean, ms or USD."""

    dates: list[date] = Field(description="The window's last 60 days, up to today.")
    measures: list[DailyMeasure] = Field(
        description="The thumbs, as down, then each tracked guardrail, then up to 5 scores."
    )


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
    by_thumbs: Choice | None = Field(
        default=None, description="What the thumbs alone say. Null in an earlier release's check."
    )
    dimension: Dimension
    split_at: datetime | None = None
    control: str
    candidate: str
    names: dict[str, str] = Field(
        default={}, description="For a rollout's two sides, what each was given, if that is known."
    )
    difference: Difference | None = Field(
        description="In the down rate, candidate minus control. Its interval holds however often "
        "it is looked at."
    )
    looks_worse: bool = Field(
        default=False, description="Kept, though a report's one look could call it slightly worse."
    )
    saving: Saving | None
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
    daily: DailySeries | None = Field(
        default=None,
        description="Null in the list of rollouts, and in a check that an earlier release stored.",
    )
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
    estimated_costs: EstimatedCosts | None = Field(
        default=None, description="Null if no cost is known to be an estimate."
    )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        """The decision in full, with its ranges and its dollars."""
        return decision_sentence(self)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        """Why the decision is what it is, in one plain line."""
        return summarised(self).line

    @computed_field  # type: ignore[prop-decorator]
    @property
    def advice(self) -> str:
        """What to do. A rollout has advice of its own, which is the one to show."""
        return advice(self)

    @computed_field(description=DOES_HARM)  # type: ignore[prop-decorator]
    @property
    def does_harm(self) -> bool:
        return does_harm(self)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def lead_measure(self) -> str:
        """The measure that decided, or else the one that is to. The thumbs' is `down`."""
        return summarised(self).measure

    @computed_field  # type: ignore[prop-decorator]
    @property
    def slightly_worse(self) -> bool:
        """Kept, though surely worse, by less than the margin."""
        return self.decision == "keep" and (self.least_harm or 0) > 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def thumbs_verdict(self) -> ThumbsVerdict:
        """Of the thumbs alone. slightlyWorse: surely worse, but by less than the margin."""
        gap = self.difference.interval if self.difference else None
        return thumbs_verdict(gap, self.of_candidate, self.margin_points)

    @property
    def deciding_score(self) -> ComparedScore | None:
        return next((one for one in self.scores if one.id.text == self.decide_by), None)

    @property
    def deciding_harm(self) -> Interval | None:
        """The range of the measure that is to decide, turned so that higher is worse."""
        if self.decide_by:
            return self.deciding_score.harm if self.deciding_score else None
        return self.difference.interval if self.difference else None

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
        return side_name(self.dimension, arm, self.names, self.split_at)
