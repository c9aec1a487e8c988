"""A rollout as the routes and the commands show it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Self

from pydantic import Field

from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.load.fresh import RunId
from response_feedback.model import Output
from response_feedback.rollouts.assessment import Assessment, assess
from response_feedback.rollouts.by_hand import Action, actions_on, objection_to_keeping
from response_feedback.rollouts.check import Recent, StageTraffic
from response_feedback.rollouts.plan_models import Plan
from response_feedback.rollouts.run import Change, Reason, Terms
from response_feedback.rollouts.saved import Saved
from response_feedback.rollouts.store import Checked
from response_feedback.rollouts.tested import Tested
from response_feedback.rollouts.wording import (
    assessment_sentence,
    figures_sentence,
    later_harm_sentence,
    recent_breach_sentences,
    state_words,
    tested_phrase,
    warnings_about_the_app,
)
from response_feedback.state.assignment import Holdout, State

RUNS_SHOWN = 10
_STATE_LABEL = "The state in words. A followed one only should be kept, or should be rolled back."
_TESTED_LABEL = (
    "What it tested, such as gpt-4o-mini against gpt-4o. Null if the sides have no names."
)


class RolloutAssessment(Output):
    code: Assessment
    sentence: str


class HoldoutFigures(Holdout):
    """Its figures are of the days since the keep."""

    checked_at: datetime | None
    sentence: str | None = Field(description="Its score and thumbs in words, with no verdict.")
    decision: Decision | None
    recent: list[Recent]


class EarlierRun(Output):
    run: int
    state: State
    state_label: str = Field(description=_STATE_LABEL)
    reason: Reason
    tested_label: str | None = Field(description=_TESTED_LABEL)
    started_at: datetime
    ended_at: datetime
    saved: Saved | None

    @classmethod
    def of(cls, checked: Checked, saved: Mapping[RunId, Saved]) -> Self:
        run = checked.run
        return cls(
            run=run.run,
            state=run.state,
            state_label=state_words(run),
            reason=run.history[-1].reason,
            tested_label=tested_phrase(_tested(checked)),
            started_at=run.started_at,
            ended_at=run.history[-1].at,
            saved=saved.get((run.name, run.run)),
        )


class Rollout(Output):
    name: str
    run: int
    is_current: bool = Field(description="False once the name has been started again.")
    version: int = Field(description="Rises with every change of state or stage.")
    state: State
    state_label: str = Field(description=_STATE_LABEL)
    tested_label: str | None = Field(description=_TESTED_LABEL)
    tested: Tested | None = Field(description="Null until the candidate has had an answer.")
    share: float | None = Field(description="The candidate's, now. Null with `terms.follows`.")
    stage: int = Field(description="From 1.")
    terms: Terms
    started_at: datetime
    ends_by: datetime
    lease_until: datetime | None = Field(
        description="After this, everyone gets control until a step can judge it again."
    )
    outlook: RolloutAssessment | None = Field(description="What it waits for, or advises.")
    warnings: list[str] = Field(description="What is amiss with the app that calls choose.")
    checked_at: datetime | None = Field(description="The trial's last step, which found these.")
    decision: Decision | None
    recent: list[Recent]
    recent_breach: str | None = Field(description="Of the last hours, in the trial or the holdout.")
    overruled_by: str | None = Field(
        description="Why it was or should be rolled back, whatever `decision` says: its last "
        "hours, its holdout, or a swap. If this is set, show it in place of that verdict."
    )
    stage_traffic: StageTraffic | None
    holdout: HoldoutFigures | None = Field(description="Set once a step has kept it with one.")
    saved: Saved | None = Field(
        description="If it is kept, and its answers can be read. It is the trial's saving for one "
        "answer, times the last year's answers that carry the mark. Null if the trial "
        "showed no clear saving."
    )
    history: list[Change]
    earlier_runs: list[EarlierRun] = Field(
        description="The name's last ten, the latest first. The reply to a change has none."
    )
    actions: list[Action] = Field(description="What a person can do with it now.")
    objection: str | None = Field(description="If this is set, keeping it needs `force`.")
    unsent_messages: int

    @classmethod
    def of(
        cls,
        checked: Checked,
        now: datetime,
        saved: Mapping[RunId, Saved] | None = None,
        earlier: Sequence[Checked] = (),
    ) -> Self:
        run, check, latest, saved = checked.run, checked.check, checked.latest_check, saved or {}
        is_current = checked.next_from is None
        of_name = [one for one in earlier if one.run.name == run.name][:RUNS_SHOWN]
        outlook = _outlook(checked, now) if is_current else None
        cause = outlook.code if outlook else run.history[-1].reason
        return cls(
            **{name: getattr(run, name) for name in _AS_STORED},
            is_current=is_current,
            state_label=state_words(run),
            tested_label=tested_phrase(_tested(checked)),
            tested=_tested(checked),
            share=run.share_at(now) if is_current else run.planned_share and 0,
            outlook=outlook,
            warnings=list(warnings_about_the_app(run)),
            checked_at=check.at if check else None,
            decision=check.decision if check else None,
            recent=check.recent if check else [],
            recent_breach=(" ".join(recent_breach_sentences(latest)) or None) if latest else None,
            overruled_by=later_harm_sentence(run, cause, latest),
            stage_traffic=check.stage if check and check.version in run.versions_of_stage else None,
            holdout=_holdout(checked),
            saved=saved.get((run.name, run.run)),
            earlier_runs=[EarlierRun.of(one, saved) for one in of_name],
            actions=actions_on(run, now) if is_current else [],
            objection=objection_to_keeping(run, latest),
            unsent_messages=len(run.unsent),
        )


_AS_STORED = (
    *("name", "run", "version", "state", "stage"),
    *("terms", "started_at", "ends_by", "lease_until", "history"),
)


def _tested(checked: Checked) -> Tested | None:
    return checked.run.tested or (checked.check.tested if checked.check else None)


def _outlook(checked: Checked, now: datetime) -> RolloutAssessment | None:
    run, check = checked.run, checked.latest_check
    if not (run.is_open or run.holdout_at(now)):
        return None
    as_of = check.at if check and run.state == "running" else now
    code = "lapsed" if run.has_lapsed(now) else assess(run, check, as_of)
    return RolloutAssessment(code=code, sentence=assessment_sentence(run, code, check))


def _holdout(checked: Checked) -> HoldoutFigures | None:
    if not (holdout := checked.run.holdout):
        return None
    check = checked.holdout_check
    return HoldoutFigures(
        **dict(holdout),
        sentence=figures_sentence(check.decision) if check else None,
        checked_at=check.at if check else None,
        decision=check.decision if check else None,
        recent=check.recent if check else [],
    )


class StartedRollout(Rollout):
    plan: Plan


class RolloutList(Output):
    rollouts: list[Rollout] = Field(description="Open ones first, and then the latest to change.")
    saved_usd: float | None = Field(
        description="The sum of `saved`, with that of every earlier run. Null if none has one."
    )
    saved_n: int = Field(description="How many runs are in that sum.")
    warnings: list[str]
