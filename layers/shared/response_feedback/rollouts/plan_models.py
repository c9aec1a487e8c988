"""The shape of a plan."""

from typing import Literal

from pydantic import Field, computed_field

from response_feedback.model import Output
from response_feedback.rollouts.candidate_cost import CandidateCost
from response_feedback.rollouts.run import Terms
from response_feedback.rollouts.ways import Slowest
from response_feedback.rollouts.wording import hold_words
from response_feedback.state.assignment import SplitBy

ObjectionCode = Literal["kept", "tooSlow"]


class PlanWarning(Output):
    code: Literal[
        "tooSlow",
        "unknownArm",
        "unknownScore",
        "filter",
        "nobodyTold",
        "noSnapshot",
        "besideHost",
        "wasKept",
        "unread",
    ]
    sentence: str


class Objection(Output):
    code: ObjectionCode
    sentence: str


class Basis(Output):
    thumbs: int
    users: int
    days: int
    down_rate: float


class Way(Output):
    """One way to decide the run and to split it, with its other terms as they were asked."""

    decide_by: str | None = Field(description="A score. Null for the thumbs.")
    split_by: SplitBy | None = Field(description="Null if something else splits the traffic.")
    trust_score: bool
    has_history: bool = Field(description="False if the last four weeks have too little to go by.")
    days: int | None = Field(
        description="Until an equal candidate is kept. Null if over a year, with no history, or "
        "if it is not allowed."
    )
    slowest: Slowest | None = Field(description="What it waits for longest.")
    not_allowed: str | None = Field(description="Why that score could not keep a candidate.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def label(self) -> str:
        by = f"the score {self.decide_by}" if self.decide_by else "thumbs"
        return f"by {by}, split by {self.split_by}" if self.split_by else f"by {by}"


class Plan(Output):
    name: str | None = Field(default=None, description="As it is stored. Null if none was given.")
    terms: Terms = Field(description="As they were understood, with their defaults.")
    days: int | None = Field(description="Of the way that was asked for. See `ways`.")
    fit_days: int
    margin_to_fit: float | None = Field(description="The least that ends in `fitDays`.")
    share_to_fit: float | None = Field(description="The least single stage that does.")
    basis: Basis | None = Field(description="Null if the last four weeks have too few thumbs.")
    ways: list[Way] = Field(
        description="The one that was asked for, and then thumbs and each score, split both ways."
    )
    quickest: Way | None = Field(description="Of those that are allowed, and end within a year.")
    objections: list[Objection] = Field(
        description="A start needs `force`, or each of their codes in `despite`."
    )
    candidate_cost: CandidateCost | None = Field(
        default=None, description="Null unless `candidateModel` is given."
    )
    summary: str = Field(default="", description="How long it needs, in one plain line.")
    sentence: str = ""
    warnings: list[PlanWarning]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def hold_label(self) -> str:
        return hold_words(self.terms.hold_hours)
