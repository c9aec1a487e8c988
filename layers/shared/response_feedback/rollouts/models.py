"""A rollout as the routes and the commands show it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Self

from pydantic import Field

from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.load.fresh import RunId
from response_feedback.model import Output
from response_feedback.rollouts.assessment import ENDS_AS, Assessment
from response_feedback.rollouts.by_hand import Action, actions_on, objection_to_keeping
from response_feedback.rollouts.check import Recent, StageTraffic
from response_feedback.rollouts.plan_models import Plan
from response_feedback.rollouts.run import Change, Reason, Terms
from response_feedback.rollouts.saved import Saved
from response_feedback.rollouts.standing.figures import shown_decision, shown_traffic
from response_feedback.rollouts.standing.holdups import holdup
from response_feedback.rollouts.standing.models import SideNames, Standing
from response_feedback.rollouts.standing.once_ended import standing_once_ended
from response_feedback.rollouts.standing.progress import Progress
from response_feedback.rollouts.standing.while_open import standing_while_open
from response_feedback.rollouts.store import Checked
from response_feedback.rollouts.tested import Tested
from response_feedback.rollouts.wording import (
    hold_words,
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


class Rollout(Standing):
    name: str
    run: int
    is_current: bool = Field(description="False once the name has been started again.")
    version: int = Field(description="Rises with every change of state or stage.")
    state: State
    state_label: str = Field(description=_STATE_LABEL)
    tested_label: str | None = Field(description=_TESTED_LABEL)
    sides: SideNames = Field(description="What to call each: its model's name, if that is known.")
    tested: Tested | None = Field(description="Null until the candidate has had an answer.")
    share: float | None = Field(description="The candidate's, now. Null with `terms.follows`.")
    stage: int = Field(description="From 1.")
    terms: Terms
    hold_label: str = Field(description="`terms.holdHours` in words, such as 10 minutes.")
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
    objection: str | None = Field(
        description="The harm that a keep would overrule. If this is set, keeping needs `force`."
    )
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
        sides, progress = SideNames.of(run.terms, _tested(checked)), Progress(run, latest, now)
        if run.is_open:
            standing = standing_while_open(progress, sides)
        else:
            standing = standing_once_ended(checked, sides, progress)
        is_on = is_current and (run.is_open or run.holdout_at(now))
        outlook = _outlook(progress, standing) if is_on else None
        # What is amiss with the app no longer matters once it can give nobody the candidate.
        is_live = is_current and (run.is_open or run.state == "kept")
        return cls(
            **dict(standing),
            sides=sides,
            hold_label=hold_words(run.terms.hold_hours),
            **{name: getattr(run, name) for name in _AS_STORED},
            is_current=is_current,
            state_label=state_words(run),
            tested_label=tested_phrase(_tested(checked)),
            tested=_tested(checked),
            share=run.share_at(now) if is_current else run.planned_share and 0,
            outlook=outlook,
            warnings=list(warnings_about_the_app(run)) if is_live else [],
            checked_at=check.at if check else None,
            decision=shown_decision(run, check) if check else None,
            recent=check.recent if check else [],
            stage_traffic=shown_traffic(progress, check),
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


def _outlook(progress: Progress, standing: Standing) -> RolloutAssessment:
    code = progress.assessment
    if code in (*ENDS_AS, "stagePassed", "holdout"):
        return RolloutAssessment(code=code, sentence=standing.reason)
    return RolloutAssessment(code=code, sentence=holdup(progress.run, progress.check, code).reason)


def _holdout(checked: Checked) -> HoldoutFigures | None:
    if not (holdout := checked.run.holdout):
        return None
    check = checked.holdout_check
    return HoldoutFigures(
        **dict(holdout),
        checked_at=check.at if check else None,
        decision=shown_decision(checked.run, check) if check else None,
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
    saved_lately_usd: float | None = Field(
        default=None, description="The part of that sum that is of the last 30 days."
    )
    warnings: list[str]
