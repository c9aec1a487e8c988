"""One run of a rollout as the state table holds it, and the changes that it can undergo."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any, Literal, Self

from pydantic import Field

from response_feedback.analysis.calendar import DAY
from response_feedback.messages.formats import Message
from response_feedback.messages.outbox import Unsent, with_message
from response_feedback.model import Output
from response_feedback.rollouts.tested import Given, Tested
from response_feedback.state.assignment import Assignment, Holdout, SplitBy, State

LEASE = timedelta(hours=2)
USUAL_HOLDOUT, HOLDOUT_LASTS = 0.1, 14 * DAY

Through = Literal["step", "console", "command"]
StepReason = Literal[
    "guardrail", "recentGuardrail", "worse", "swapped", "stagePassed", "noWorse", "timeUp"
]
Reason = Literal["started", "byHand", StepReason]


class Followed(Output):
    """Two arms that something else assigns."""

    dimension: str
    control: str
    candidate: str
    since: datetime
    planned_share: float | None


class Terms(Output):
    margin_points: float
    guard_margin_points: float
    slow_after_ms: int | None
    # A run that 0.3.0 started has neither limit.
    max_duration: float | None = Field(default=None, description="Times control's. Null is off.")
    max_cost: float | None = Field(default=None, description="Times control's. Null is off.")
    holdout: float = Field(
        default=USUAL_HOLDOUT, description="The share that stays on control after a step's keep."
    )
    filters: dict[str, str]
    time_zone: str
    stages: list[float] = Field(description="The candidate's shares. Empty with `follows`.")
    hold_hours: float
    max_days: int
    advise: bool
    thumbs_only: bool = False
    decide_by: str | None = Field(default=None, description="A score. Null for the thumbs.")
    trust_score: bool = False
    split_by: SplitBy = "user"
    follows: Followed | None


class Change(Output):
    at: datetime
    through: Through
    reason: Reason
    state: State
    stage: int
    share: float | None
    version: int


class Run(Assignment):
    terms: Terms
    stage: int  # From 1.
    history: list[Change]
    told: list[str]  # The keys of what was said with no change, so that it is said once.
    unsent: list[Unsent]
    sending_since: datetime | None
    tested: Tested | None = None  # It is fixed once the candidate has had a day of answers.
    untested: list[str] = Field(default_factory=list)  # The app has offered these labels since.
    swapped_to: str | None = None  # This model took the place of an unlabelled candidate.
    has_old_app: bool = False

    @classmethod
    def started(
        cls, name: str, terms: Terms, salt: str, through: Through, now: datetime, last: Self | None
    ) -> Self:
        blank = cls(
            name=name,
            run=last.run + 1 if last else 1,
            version=last.version if last else 0,
            salt=salt,
            state="running",
            share=None,
            split_by=terms.split_by,
            terms=terms,
            stage=1,
            history=[],
            told=[],
            unsent=last.unsent if last else [],
            sending_since=last.sending_since if last else None,
        )
        return blank.changed("running", "started", through, now)

    @property
    def is_open(self) -> bool:
        return self.state in ("running", "paused")

    def is_judged(self, now: datetime) -> bool:
        return self.state == "running" or bool(self.holdout_at(now))

    @property
    def is_at_last_stage(self) -> bool:
        return self.stage >= len(self.terms.stages)

    @property
    def started_at(self) -> datetime:
        return self.history[0].at

    @property
    def ends_by(self) -> datetime:
        return self.started_at + self.terms.max_days * DAY

    @property
    def judged_from(self) -> datetime:
        return self.terms.follows.since if self.terms.follows else self.started_at

    @property
    def versions_of_stage(self) -> list[int]:
        return [one.version for one in self.history if one.stage == self.stage]

    @property
    def stage_began_at(self) -> datetime:
        return next(one.at for one in self.history if one.stage == self.stage)

    @property
    def unpaused_since(self) -> datetime:
        resumed = (new.at for old, new in pairwise(self.history) if old.state == "paused")
        return max(resumed, default=self.started_at)

    def ran_for(
        self, now: datetime, from_stage: int = 1, days: Sequence[datetime] | None = None
    ) -> timedelta:
        """Pauses do not count. With `days`, only the 24 hours from each of those moments do."""
        ends = [*(one.at for one in self.history[1:]), now]
        spells = [(self.judged_from, self.started_at)] + [
            (one.at, end)
            for one, end in zip(self.history, ends, strict=True)
            if one.state == "running" and one.stage >= from_stage
        ]
        if days is not None:
            spells = [(max(a, day), min(b, day + DAY)) for a, b in spells for day in days]
        return sum((end - start for start, end in spells if start < end), timedelta(0))

    def changed(self, state: State, reason: Reason, through: Through, now: datetime) -> Self:
        terms, share = self.terms, None
        if terms.stages:
            share = {"running": terms.stages[self.stage - 1], "kept": 1.0}.get(state, 0.0)
        now_is: dict[str, Any] = {"state": state, "share": share, "version": self.version + 1}
        change = Change(at=now, through=through, reason=reason, stage=self.stage, **now_is)
        now_is |= {"history": [*self.history, change], "lease_until": None}
        now_is["conversation_share"] = None
        if state == "running" and self.split_by == "conversation":
            now_is |= {"share": None, "conversation_share": share}
        if state == "kept":
            has_holdout = reason == "noWorse" and terms.stages and terms.holdout
            holdout = Holdout(share=terms.holdout, until=now + HOLDOUT_LASTS)
            now_is["holdout"] = holdout if has_holdout else None
        return self.model_copy(update=now_is).renewed(now)

    def renewed(self, now: datetime) -> Self:
        if not (self.state == "running" and self.terms.stages):
            return self
        return self.model_copy(update={"lease_until": now + LEASE})

    def with_tested(self, tested: Tested | None) -> Self:
        """What was tested is fixed once, and never after a keep."""
        if self.tested or not tested or self.state == "kept":
            return self
        return self.model_copy(update={"tested": tested, "labels": tested.allowed_labels})

    def with_only(self, still_given: Given) -> Self:
        """A value that was replaced in the first day, or dropped since, has not earned the keep."""
        if not self.tested:
            return self
        earned = self.tested.candidate.among(still_given)
        labels = earned.labels if self.labels else []
        return self.model_copy(
            update={"tested": self.tested.with_candidate(earned), "labels": labels}
        )

    def not_after(self, now: datetime, first_answer_at: datetime | None) -> Self:
        """A command whose clock was fast has left times in the future, which this brings back."""
        if all(one.at <= now for one in self.history):
            return self
        history = [one.model_copy(update={"at": min(one.at, now)}) for one in self.history]
        if self.started_at > now and first_answer_at and self.terms.stages:
            history[0] = history[0].model_copy(update={"at": min(first_answer_at, now)})
        terms = self.terms
        if follows := terms.follows:
            follows = follows.model_copy(update={"since": min(follows.since, now)})
            terms = terms.model_copy(update={"follows": follows})
        lease = self.lease_until and min(self.lease_until, now + LEASE)
        return self.model_copy(update={"history": history, "terms": terms, "lease_until": lease})

    def advanced(self, reason: Reason, through: Through, now: datetime) -> Self:
        further = self.model_copy(update={"stage": self.stage + 1})
        return further.changed("running", reason, through, now)

    def telling(self, message: Message, about: str) -> Self:
        return with_message(self, message, key=f"{self.version} {about}")

    def telling_once_a_stage(self, message: Message, about: str) -> Self:
        key = f"{self.stage} {about}"
        if key in self.told:
            return self
        return self.telling(message, about).model_copy(update={"told": [*self.told, key]})
