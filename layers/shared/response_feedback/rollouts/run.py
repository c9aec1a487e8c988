"""One run of a rollout as the state table holds it, and the changes that it can undergo."""

from datetime import datetime, timedelta
from typing import Any, Literal, Self

from pydantic import Field

from response_feedback.analysis.calendar import DAY
from response_feedback.messages.formats import Message
from response_feedback.messages.outbox import Unsent, with_message
from response_feedback.model import Output
from response_feedback.state.assignment import Assignment, State

Through = Literal["step", "console", "command"]
StepReason = Literal["guardrail", "recentGuardrail", "worse", "stagePassed", "noWorse", "timeUp"]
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
    filters: dict[str, str]
    time_zone: str
    stages: list[float] = Field(description="The candidate's shares. Empty with `follows`.")
    hold_hours: float
    max_days: int
    advise: bool
    thumbs_only: bool = False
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

    def ran_for(self, now: datetime, from_stage: int = 1) -> timedelta:
        """Pauses do not count."""
        ends = [*(one.at for one in self.history[1:]), now]
        spells = (
            end - one.at
            for one, end in zip(self.history, ends, strict=True)
            if one.state == "running" and one.stage >= from_stage
        )
        return sum(spells, self.started_at - self.judged_from)

    def changed(self, state: State, reason: Reason, through: Through, now: datetime) -> Self:
        share = None
        if self.terms.stages:
            share = {"running": self.terms.stages[self.stage - 1], "kept": 1.0}.get(state, 0.0)
        now_is: dict[str, Any] = {"state": state, "share": share, "version": self.version + 1}
        change = Change(at=now, through=through, reason=reason, stage=self.stage, **now_is)
        return self.model_copy(update={**now_is, "history": [*self.history, change]})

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
