"""A rollout as the routes and the commands show it."""

from datetime import datetime
from typing import Self

from pydantic import Field

from response_feedback.analysis.decision.models import Decision
from response_feedback.model import Output
from response_feedback.rollouts.assessment import Assessment, assess
from response_feedback.rollouts.check import Check, Recent, StageTraffic
from response_feedback.rollouts.plan import Plan
from response_feedback.rollouts.run import Change, Run, Terms
from response_feedback.rollouts.saved import Saved
from response_feedback.rollouts.step import Action, actions_on
from response_feedback.rollouts.wording import assessment_sentence
from response_feedback.state.assignment import State


class RolloutAssessment(Output):
    code: Assessment
    sentence: str


class Rollout(Output):
    name: str
    run: int
    version: int = Field(description="Rises with every change of state or share.")
    state: State
    share: float | None = Field(description="The candidate's, now. Null with `terms.follows`.")
    stage: int = Field(description="From 1.")
    terms: Terms
    started_at: datetime
    ends_by: datetime
    outlook: RolloutAssessment | None = Field(description="What it waits for, or advises.")
    checked_at: datetime | None = Field(description="The latest step, whose figures these are.")
    decision: Decision | None
    recent: list[Recent]
    stage_traffic: StageTraffic | None
    saved: Saved | None = Field(
        description="If it is kept, and its answers can be read. It is the trial's saving for one "
        "answer, times the last year's answers that carry the mark. Null if the trial "
        "showed no clear saving."
    )
    history: list[Change]
    actions: list[Action] = Field(description="What a person can do with it now.")
    unsent_messages: int

    @classmethod
    def of(cls, run: Run, check: Check | None, now: datetime, saved: Saved | None = None) -> Self:
        outlook = None
        if run.is_open:
            code = assess(run, check, check.at if check and run.state == "running" else now)
            outlook = RolloutAssessment(code=code, sentence=assessment_sentence(run, code))
        return cls(
            **{name: getattr(run, name) for name in _AS_STORED},
            outlook=outlook,
            checked_at=check.at if check else None,
            decision=check.decision if check else None,
            recent=check.recent if check else [],
            stage_traffic=check.stage if check and check.version in run.versions_of_stage else None,
            saved=saved,
            actions=actions_on(run),
            unsent_messages=len(run.unsent),
        )


_AS_STORED = (
    *("name", "run", "version", "state", "share", "stage"),
    *("terms", "started_at", "ends_by", "history"),
)


class StartedRollout(Rollout):
    plan: Plan


class RolloutList(Output):
    rollouts: list[Rollout] = Field(description="Open ones first, and then the latest to change.")
    saved_usd: float | None = Field(description="The sum of `saved`. Null if none has one.")
    saved_n: int = Field(description="How many rollouts are in that sum.")
    warnings: list[str]
