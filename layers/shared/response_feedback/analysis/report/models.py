"""The report's shape. It holds no user id, no content and no overall score."""

from datetime import date
from typing import Literal

from pydantic import Field

from response_feedback.analysis.completeness import Completeness
from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.guardrails import Durations, Guardrail
from response_feedback.analysis.models import (
    DOES_HARM,
    Caution,
    Compared,
    Difference,
    EstimatedCosts,
    Filters,
    FleetTraffic,
    LeftOut,
    Rate,
    Saving,
    Shortage,
    SnapshotState,
    Traffic,
    Window,
)
from response_feedback.analysis.scores import ComparedScore, ScoreSummary
from response_feedback.analysis.statistics.intervals import Verdict
from response_feedback.analysis.thumbs_verdict import ThumbsVerdict
from response_feedback.model import Output
from response_feedback.thumbs.evaluations import JudgedScores
from response_feedback.thumbs.thumb import Reason

Reversal = Literal["mix", "heavyRaters", "time"]
Reasons = dict[Reason | Literal["unspecified"], int]


class Totals(Output):
    up: int
    down: int
    thumbs: int


class Coverage(Output):
    """Of every thumb read in the window, before the filters."""

    thumbs: int
    joined: int
    unjoined: int
    join_rate: float | None
    filtered_out: int
    sessions_with_feedback: int
    sessions_joined: int
    sessions_omitted: int = Field(description="Sessions whose cost rows could not be read in time.")
    thumbs_omitted: int = Field(description="Their thumbs, which count as unjoined.")
    truncated: bool
    complete_after: str | None = Field(
        description="If reading was cut short: every thumb after this moment is in, none before."
    )


class CappedRate(Rate):
    """The rate and its interval cap each user's weight, as a finding does. The counts do not."""


class Release(Output):
    name: str
    first_day: date = Field(description="On which one of its answers was rated.")


class Day(CappedRate):
    date: date


class Week(CappedRate):
    """Monday to Sunday, or as much of that as is in the window."""

    first_day: date
    last_day: date


class Arm(Rate):
    key: str
    mean_cost_usd: float | None
    cost_n: int = Field(description="Rated answers whose cost is known.")
    reasons: Reasons
    difference: Difference | None = Field(
        description="From its dimension's reference, unadjusted. The findings have the verdicts."
    )
    traffic: Traffic | None = None
    evaluations: JudgedScores | None = Field(
        default=None, description="From the host's judge. Null if it has seen none of these thumbs."
    )


class Finding(Output):
    dimension: Dimension
    arm: str
    reference: str
    verdict: Verdict = Field(
        description="worse also when a guardrail is breached, or when the thumbs are unclear and "
        "a score that they vouch for is worse."
    )
    thumbs_verdict: ThumbsVerdict = Field(default="unclear", description="Of the thumbs alone.")
    slightly_worse: bool = Field(description="Worse by its thumbs, but by less than the margin.")
    difference: Difference | None = Field(description="Like for like, with users' weights capped.")
    raw_difference: Difference | None = Field(description="With every thumb counted alike.")
    within: list[Dimension] = Field(description="The dimensions that were held equal.")
    reversed: bool = Field(description="The two differences point opposite ways.")
    reversed_by: Reversal | None
    saving: Saving | None = Field(
        description="Null with the warning unpriced, or with too few known costs."
    )
    does_harm: bool = Field(default=False, description=DOES_HARM)
    of_arm: Compared
    of_reference: Compared
    left_out: LeftOut = Field(description="The candidate is the arm, and control its reference.")
    worse_by_score: bool = Field(default=False, description="A score gave the verdict.")
    guardrails: list[Guardrail]
    scores: list[ComparedScore] = Field(default=[], description="The commonest first.")
    durations: Durations | None = Field(description="Null if no answers were read.")
    warnings: list[Caution] = Field(description="The sentence has them too.")
    short: Shortage | None
    thumbs_needed: int | None = Field(
        description="Roughly how many more the short arm needs. Null if it has ended."
    )
    ended: list[str] = Field(default=[], description="Those of the two that get no more answers.")
    lead_measure: str = Field(
        default="down", description="The measure that gave the verdict, or else that is to give it."
    )
    summary: str = Field(default="", description="Why the verdict is what it is, in a plain line.")
    advice: str = Field(default="", description="What to do, in one sentence.")
    sentence: str = ""


class FigureChange(Output):
    before: float
    n: int = Field(description="The earlier window's answers, or its thumbs for the down rate.")
    value: float = Field(
        description="For answers and spend it is relative, so 0.12 is 12% more. "
        "For the down rate it is the difference."
    )
    is_clear: bool = Field(
        description="For the down rate, chance is unlikely to explain it. For spend, the costs "
        "that are unknown could not undo it. Answers are counted exactly."
    )


class FleetChange(Output):
    """A figure is null if either window has too little for it, or is not whole."""

    window: Window = Field(
        description="The one before, cut as short as this one is by the present. Answers and "
        "spend stop earlier still, by as much as `traffic.asOf` does."
    )
    answers: FigureChange | None
    spend: FigureChange | None = Field(description="In `traffic.totalUsd`.")
    down_rate: FigureChange | None = Field(description="In `overall.downRate`.")


class FleetReport(Output):
    findings: list[Finding] = Field(default=[], description="The most important first.")
    notes: list[str] = Field(default=[], description="Where the question was not taken as asked.")
    window: Window
    completeness: Completeness
    filters: Filters
    split_at: str | None
    totals: Totals
    coverage: Coverage
    arms: dict[str, list[Arm]] = Field(
        description="The raw figures, by dimension. "
        "`version` is `appVersion` as the host's own page reads it."
    )
    references: dict[Dimension, str]
    untracked: dict[Dimension, int] = Field(
        description="Joined thumbs whose cost row lacks the dimension, and so are in no arm."
    )
    reasons: Reasons
    daily: list[Day]
    minimum_n: int
    margin_points: float
    guard_margin_points: float = 1
    slow_after_ms: int | None = None
    caveat: str = (
        "Raters select themselves and arms are not randomised, "
        "so a difference is an association, not proof of a cause."
    )
    traffic: FleetTraffic | None = Field(default=None, description="Null if no answers were read.")
    snapshot: SnapshotState | None = Field(default=None, description="Null if none is set up.")
    weekly: list[Week] | None = Field(
        default=None, description="Null unless most days with thumbs have too few for a rate."
    )
    known_arms: dict[Dimension, list[str]] = Field(
        default={}, description="What can be filtered by in this window, whatever the filters."
    )
    overall: CappedRate | None = None
    change: FleetChange | None = Field(
        default=None, description="Only with trends. Null if no figure can be compared."
    )
    scores: list[ScoreSummary] = Field(
        default=[],
        description="The app's own, the commonest first: up to 20, in their last 3 versions.",
    )
    releases: list[Release] = Field(default=[], description="Those that began in this window.")
    price_note: str | None = Field(default=None, description="Set if any dollars are list prices.")
    estimated_costs: EstimatedCosts | None = Field(
        default=None, description="Null if no cost is known to be an estimate."
    )
