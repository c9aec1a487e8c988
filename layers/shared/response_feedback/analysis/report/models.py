"""The report's shape. It holds no user id, no content and no overall score."""

from datetime import date
from typing import Literal

from pydantic import ConfigDict, Field

from response_feedback.analysis.dimensions import FILTERS, Dimension
from response_feedback.analysis.models import Difference as Difference
from response_feedback.analysis.models import Finding
from response_feedback.analysis.statistics.intervals import Verdict
from response_feedback.model import Output, with_fields
from response_feedback.thumbs.evaluations import JudgedScores
from response_feedback.thumbs.thumb import Reason

Reasons = dict[Reason | Literal["unspecified"], int]


class Window(Output):
    start: str
    end: str
    days: int
    timezone: Literal["UTC"] = "UTC"
    inclusive: Literal[True] = Field(default=True, description="Both ends are in the window.")


@with_fields({name: (one.arm_type | None, ...) for name, one in FILTERS.items()})
class Filters(Output):
    model_config = ConfigDict(extra="allow")  # The deployer's own dimensions.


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


class Rate(Output):
    up: int
    down: int
    n: int
    users: int
    below_floor: bool
    down_rate: float | None
    low: float | None
    high: float | None


class Day(Rate):
    date: date


class Week(Rate):
    """Monday to Sunday, or as much of that as is in the window."""

    first_day: date
    last_day: date


class TrafficRate(Output):
    """With its 95% interval, by user."""

    value: float
    low: float
    high: float
    n: int = Field(description="Answers in sessions that can be rated.")


class Traffic(Output):
    """Every answer given between the window's start and `asOf`, rated or not."""

    answers: int
    users: int
    cost_usd: float | None = Field(description="Of the `costN` answers whose cost is known.")
    cost_n: int
    mean_cost_usd: float | None
    rated_share: TrafficRate | None
    copy_rate: TrafficRate | None
    continue_rate: TrafficRate | None
    retry_rate: TrafficRate | None
    retries: int
    rework_usd: float | None
    rework_incomplete: bool = Field(description="Part of the rework has no known cost.")


class SpendApart(Output):
    """What `costUsd` leaves out. Each sum is of the model calls whose cost is known."""

    side_calls: int = Field(description="Model calls that belong to no turn.")
    side_calls_usd: float | None
    unpriced_side_calls: int
    unpriced_answers: int = Field(description="Answers with a call whose cost is unknown.")
    unpriced_answers_usd: float | None
    undated_calls: int = Field(description="Calls whose time cannot be read. In no window.")
    undated_calls_usd: float | None


class FleetTraffic(Traffic):
    as_of: str
    total_usd: float | None = Field(description="All known spend in the window.")
    apart: SpendApart
    untracked: dict[Dimension, int] = Field(description="Answers that are in no arm.")


SnapshotStatus = Literal["ok", "missing", "partial", "stale", "damaged", "unavailable"]


class SnapshotState(Output):
    status: SnapshotStatus
    detail: str | None = None
    as_of: str | None = Field(default=None, description="When its oldest segment was swept.")


class Arm(Rate):
    key: str
    mean_cost_usd: float | None
    cost_n: int = Field(description="Rated answers whose cost is known.")
    cost_difference_usd: float | None
    reasons: Reasons
    difference: Difference | None
    verdict: Verdict
    thumbs_needed: int | None
    traffic: Traffic | None = None
    evaluations: JudgedScores | None = Field(
        default=None, description="From the host's judge. Null if it has seen none of these thumbs."
    )


class FleetReport(Output):
    findings: list[Finding] = Field(default=[], description="The most important first.")
    notes: list[str] = Field(default=[], description="Where the question was not taken as asked.")
    window: Window
    filters: Filters
    split_at: str | None
    totals: Totals
    coverage: Coverage
    arms: dict[Dimension, list[Arm]] = Field(description="The raw comparison.")
    references: dict[Dimension, str]
    untracked: dict[Dimension, int] = Field(
        description="Joined thumbs whose cost row lacks the dimension, and so are in no arm."
    )
    reasons: Reasons
    daily: list[Day]
    minimum_n: int
    margin_points: float
    caveat: str = (
        "Raters select themselves and arms are not randomised, "
        "so a difference is an association, not proof of a cause."
    )
    traffic: FleetTraffic | None = Field(default=None, description="Null without a snapshot.")
    snapshot: SnapshotState | None = Field(default=None, description="Null if none is set up.")
    weekly: list[Week] | None = Field(
        default=None, description="Null unless most days with thumbs have too few for a rate."
    )
    known_arms: dict[Dimension, list[str]] = Field(
        default={}, description="What can be filtered by in this window, whatever the filters."
    )
