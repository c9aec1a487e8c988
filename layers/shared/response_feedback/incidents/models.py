"""The shapes of one check by the watch, and of an incident."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field, computed_field

from response_feedback.analysis.completeness import Completeness
from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.models import Compared
from response_feedback.analysis.statistics.movement import Noise
from response_feedback.incidents.measures import may_raise_alarm
from response_feedback.incidents.series import TOOLS_FAILED, Series
from response_feedback.model import Output
from response_feedback.thumbs.thumb import Reason

WatchedStatus = Literal["checked", "tooFew", "notTracked", "notRead", "behind", "onlyRated"]
Kind = Literal["drop", "decline", "mix", "silence"]
State = Literal["open", "recovered", "closed", "noData"]


class LeadingReason(Output):
    reason: Reason
    users: int
    of_users: int  # Who gave a down thumb.


class Slice(Output):
    """The answers of one arm, those that a measure counts, or both. With neither, all answers."""

    dimension: Dimension | None = None
    arm: str | None = None
    measure: str | None = None

    @classmethod
    def of(cls, series: Series) -> Self:
        return cls(measure="toolErrors") if series == TOOLS_FAILED else cls(**series._asdict())

    def as_series(self) -> Series:
        return TOOLS_FAILED if self.measure else Series(self.dimension, self.arm)


class KeptRollout(Output):
    name: str
    share: float = Field(description="Of the incident's answers, those that it gave.")
    others_too: bool = Field(description="Whether the answers that it did not give got worse too.")


class Took(Output):
    """The mean duration of the answers in `recent`, and of those in `usual`."""

    recent_ms: int
    usual_ms: int


class Means(Output):
    """A score's means. The `downRate` of `recent`, `usual` and `fresh` is 1 minus each."""

    recent: float
    usual: float
    fresh: float | None


class IncidentFields(Output):
    id: int | None = Field(default=None, description="Null until it has been recorded.")
    state: State = "open"
    kind: Kind = Field(description="decline: gradual. mix: no part got worse. silence: no thumbs.")
    counts: str = Field(
        default="down", description="Down thumbs, a guardrail's measure or a score's."
    )
    start: datetime
    opened_at: datetime
    ended_at: datetime | None = None
    series: Slice = Field(default=Slice(), description="What its figures are of.")
    is_new: bool = Field(default=False, description="So `usual` is of the rest of the fleet.")
    cause: Slice | None = Field(default=None, description="Null if no one part explains it.")
    alike: list[Slice] = Field(default=[], description="Cannot be told apart from the cause.")
    coincides_with: list[Slice] = Field(default=[], description="New then, but not to blame.")
    grew: Slice | None = Field(default=None, description="In a mix: the harder work that grew.")
    recent: Compared | None = Field(default=None, description="From its start until it opened.")
    usual: Compared | None = Field(default=None, description="Its baseline, frozen as it opened.")
    usual_thumbs: int | None = Field(default=None, description="In a silence: for those hours.")
    took: Took | None = Field(default=None, description="In an incident about duration.")
    also_in: list[str] = Field(default=[], description="Other measures that show the same fault.")
    kept_rollouts: list[KeptRollout] = Field(
        default=[], description="Those whose answers got worse. That does not prove a cause."
    )
    leading_reason: LeadingReason | None = None
    was_withdrawn: bool = Field(default=False, description="So `fresh` is of the whole fleet.")
    fresh: Compared | None = Field(default=None, description="What showed that it had recovered.")
    usual_for_fresh: float | None = Field(default=None, description="The baseline on those days.")

    @property
    def raises_alarm(self) -> bool:
        return self.state == "open" and self.kind != "silence" and may_raise_alarm(self.counts)


class Baseline(Output):
    """What an open incident is judged against. Each list has a figure for each weekday."""

    rates: list[float]
    size: float  # Of the thumbs behind those rates, by weight.
    fleet_rates: list[float]
    shares: list[float]  # Of the fleet, that the series has while the incident lasts.
    gone_below: float  # The part of that share under which the series counts as withdrawn.
    noise: Noise
    left_out: list[Slice]  # The series of other incidents.
    slow_after_ms: dict[str, float] = Field(default={})  # By agent, if it is about duration.


class Tracked(IncidentFields):
    """An incident as it is stored. A new field needs a default, or older rows will not open."""

    baseline: Baseline | None = None

    def ended(self, state: State, at: datetime, **more: object) -> Self:
        return self.model_copy(update={"state": state, "ended_at": at, "baseline": None, **more})


class Incident(IncidentFields):
    headline: str = Field(description="What got worse, and where.")
    summary: str = Field(description="Its figures and its cause or its end, in a plain line.")
    advice: str = Field(description="What to do, in one sentence.")
    label: str = Field(description="The name of what it counts.")
    measure: str | None = Field(description="Its answers are those that this counts, or else all.")
    measure_words: str | None = Field(
        description='They complete "answers that". Null unless thumbs can be listed by `measure`.'
    )
    means: Means | None = Field(description="In an incident about a score.")
    sentence: str
    end_sentence: str | None
    query: str = Field(description="The report that shows it.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def raises_alarm(self) -> bool:
        """Whether it now raises QualityDropped, and makes the command exit 3."""
        return super().raises_alarm


class Watched(Output):
    measure: str
    label: str
    status: WatchedStatus = Field(
        description="Two are only for a score. behind: the last three days have under half of "
        "its usual share of answers, so a fall may be missed. onlyRated: it is given to rated "
        "answers, and is not checked."
    )
    recent_answers: int = Field(description="Those that it counted in the last three days.")


class WatchResult(Output):
    checked_at: datetime
    series: int  # That had enough thumbs to be checked.
    recent_thumbs: int
    earlier_thumbs: int
    guardrails: list[Watched] = Field(
        description="What was checked besides the thumbs: the guardrails, and then the scores."
    )
    completeness: Completeness
    truncated: bool = False
    timezone: str = "UTC"  # The times and the sentences are in this.
    incidents: list[Incident] = Field(default=[], description="The newest first.")
    incidents_tracked: bool = Field(
        default=False, description="False if none could be read, so only new ones are listed."
    )


class IncidentList(Output):
    incidents: list[Incident] = Field(description="The newest first.")
    timezone: str
