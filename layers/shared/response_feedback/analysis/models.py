"""The shapes that several features' replies share."""

from datetime import date
from typing import Literal, Self

from pydantic import ConfigDict, Field

from response_feedback.analysis.calendar import Calendar, Span
from response_feedback.analysis.dimensions import FILTERS, Dimension
from response_feedback.analysis.statistics.intervals import Interval, Share
from response_feedback.analysis.statistics.two_rates import Side
from response_feedback.model import Output, with_fields


class Window(Output):
    start: str
    end: str
    days: int
    timezone: str = Field(default="UTC", description="The IANA zone that days are counted in.")
    inclusive: Literal[True] = Field(default=True, description="Both ends are in the window.")

    @classmethod
    def of(cls, span: Span, calendar: Calendar) -> Self:
        start, end = (calendar.local(moment).isoformat() for moment in (span.start, span.end))
        return cls(start=start, end=end, days=span.days, timezone=calendar.zone_name)


@with_fields({name: (one.arm_type | None, ...) for name, one in FILTERS.items()})
class Filters(Output):
    model_config = ConfigDict(extra="allow")  # The deployer's own dimensions.


class Rate(Output):
    up: int
    down: int
    n: int
    users: int
    below_floor: bool
    down_rate: float | None
    low: float | None
    high: float | None


def shown_rate(rate: Share | None, minimum_n: int) -> Rate:
    n, down, users = (rate.n, round(rate.hits), rate.users) if rate else (0, 0, 0)
    shown = rate.interval() if rate and n >= minimum_n else None
    return Rate(
        up=n - down,
        down=down,
        n=n,
        users=users,
        below_floor=shown is None,
        down_rate=round(shown.value, 4) if shown else None,
        low=round(shown.low, 4) if shown else None,
        high=round(shown.high, 4) if shown else None,
    )


class Difference(Output):
    """The arm's rate minus the reference's."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, gap: Interval) -> Self:
        value, low, high = (round(bound, 4) for bound in gap)
        return cls(value=value, low=low, high=high)

    @property
    def interval(self) -> Interval:
        return Interval(self.value, self.low, self.high)


class Compared(Output):
    """The thumbs of one arm that went into a comparison."""

    n: int
    users: int
    down_rate: float | None = Field(description="As adjusted. Null if either arm has too few.")
    out_of: int | None = Field(
        default=None, description="All of the arm's thumbs, if some had no counterpart."
    )

    @classmethod
    def of(cls, side: Side, thumbs: int, *, has_enough: bool) -> Self:
        return cls(
            n=side.n,
            users=side.users,
            down_rate=round(side.rate, 4) if has_enough else None,
            out_of=thumbs if thumbs > side.n else None,
        )


DOES_HARM = (
    "It does harm, or seems to. Its `saving` is then what going back would cost, and must not be "
    "shown as a gain."
)


class Saving(Output):
    """The reference's cost minus the arm's, like for like. Below zero, the arm is dearer."""

    per_answer_usd: float = Field(description="For each answer that succeeded.")
    low: float = Field(description="Of its 95% interval, by user. Claim none if that spans zero.")
    high: float
    per_month_usd: float | None = Field(
        description="Over 30 days, at the arm's pace in the last seven whole days. Null before "
        "its first whole day, and for rated answers, which show no volume."
    )
    per_month_if_all_usd: float | None = Field(
        description="The same, if the arm also gave the reference's answers. Null if that would "
        "turn a saving into a loss, or the other way round."
    )
    pace_until: date | None = Field(
        default=None, description="If that pace is not today's: the day on which its window ended."
    )
    basis: Literal["allAnswers", "ratedAnswers"]
    n: int = Field(description="The arm's answers whose cost is known.")
    reference_n: int

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


class EstimatedCosts(Output):
    """The costs that the app marked `usageEstimated`. They count in the dollars as others do."""

    answers: int
    n: int = Field(description="The answers whose cost is known. A decision's can be a sample.")
    side_calls: int = Field(default=0, description="Model calls that belong to no answer.")
    sentence: str


class LeftOut(Output):
    """The thumbs that had no counterpart in the other arm, in their days and kind of work."""

    candidate: int
    control: int


class Caution(Output):
    code: Literal[
        "unknownArm",
        "filter",
        "split",
        "ratedShare",
        "cutShort",
        "notRead",
        "snapshot",
        "beforeAfter",
        "leftOut",
        "noArm",
        "unpriced",
        "estimated",
        "mixedModels",
        "score",
    ] = Field(
        description="unknownArm, filter: it matches no thumb. split: the traffic is off the "
        "planned share, by more than chance and a tenth. ratedShare: one arm is rated "
        "clearly more often. cutShort: some thumbs could not be read. notRead: some answers "
        "could not. snapshot: it could not be used. beforeAfter: "
        "the arms were compared across time. leftOut: over a tenth of the arm had no "
        "counterpart. noArm: enough bad answers are in no arm to hide harm beyond the margin. "
        "unpriced, estimated, mixedModels: over a twentieth of an arm's answers have no cost, "
        "have an estimated one, or used several models. "
        "score: a score that does not decide is worse."
    )
    sentence: str


class Shortage(Output):
    """Why there is no verdict yet."""

    arm: str
    of: Literal["thumbs", "people", "overlap"] = Field(
        description="overlap: most of the arm's thumbs have no counterpart."
    )


class TrafficRate(Output):
    """With its 95% interval, by user."""

    value: float
    low: float
    high: float
    n: int = Field(
        description="The answers that it rests on. A signal's are those that can be rated."
    )


class MeasuredRate(Output):
    measure: str
    label: str
    rate: TrafficRate | None = Field(description="Null if it is not tracked.")


class Traffic(Output):
    """Every answer between the two ends of `completeness.answers`, rated or not."""

    answers: int
    users: int
    cost_usd: float | None = Field(description="Of the `costN` answers whose cost is known.")
    cost_n: int
    mean_cost_usd: float | None
    guardrails: list[MeasuredRate]
    scores: list[MeasuredRate] = Field(default=[], description="Each one's mean, from 0 to 1.")
    rated_share: TrafficRate | None
    copy_rate: TrafficRate | None = Field(
        description="Null if the window has no copy at all, as for continues and retries. An app "
        "that began to send them part-way shows too low a rate."
    )
    continue_rate: TrafficRate | None
    retry_rate: TrafficRate | None
    retries: int
    rework_usd: float | None = Field(
        description="A replacement counts for the arm whose answer it replaced."
    )
    rework_incomplete: bool = Field(description="Part of the rework has no known cost.")


class SpendApart(Output):
    """What `costUsd` leaves out. Each sum is of the model calls whose cost is known."""

    side_calls: int = Field(description="Model calls that belong to no turn.")
    side_calls_usd: float | None
    unpriced_side_calls: int
    unpriced_answers: int = Field(description="Answers with a call whose cost is unknown.")
    unpriced_answers_usd: float | None
    undated_calls: int = Field(
        description="Calls whose time is unreadable, before 2000 or in the future. In no window."
    )
    undated_calls_usd: float | None


class FleetTraffic(Traffic):
    as_of: str = Field(description="Traffic stops here: now, or for a host up to a day ago.")
    total_usd: float | None = Field(
        description="All known spend in the window. Check this against the bill."
    )
    apart: SpendApart
    untracked: dict[Dimension, int] = Field(description="Answers that are in no arm.")


SnapshotStatus = Literal["ok", "missing", "partial", "stale", "damaged", "unavailable"]


class SnapshotState(Output):
    status: SnapshotStatus = Field(
        description="Unless ok, the time index stands in for it where it can. partial: a "
        "segment or an own dimension is lacking. stale: a segment is over 36 hours "
        "old. unavailable: refused, too slow, another table's, or a newer format."
    )
    detail: str | None = None
    as_of: str | None = Field(default=None, description="When its oldest segment was swept.")
