"""Roughly how long a run needs, if its arms are equal. docs/statistics.md has the method.

It is too short if only some of the app's answers will take part. It also leaves out the days for
which thumbs hold back a keep by a score, by chance.
"""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime
from typing import get_args

from response_feedback.analysis.score_wording import DOUBTS
from response_feedback.analysis.wording import counted
from response_feedback.answers.scores import ScoreId, score_id_in
from response_feedback.rollouts.history import History, ScoreHistory
from response_feedback.rollouts.pace import Pace
from response_feedback.rollouts.plan_models import Basis, Objection, Plan, PlanWarning, Way
from response_feedback.rollouts.plan_wording import (
    how_to_finish,
    plan_sentence,
    plan_summary,
    unknown_score,
)
from response_feedback.rollouts.run import Terms
from response_feedback.rollouts.ways import Trial
from response_feedback.state.assignment import SplitBy

EVEN = 0.5
# A pace from fewer days than this can be a night's or a Sunday's, and so refuses nothing.
DAYS_TO_REFUSE = 2
_MARGINS = [half_points / 2 for half_points in range(2, 101)]
_SHARES = [0.01, 0.02, *(twentieths / 20 for twentieths in range(1, 11))]


def plan_for(
    terms: Terms, history: History, fit_days: int | None, now: datetime, minimum_n: int
) -> Plan:
    """Its days count from the first that is judged, which for followed arms can be long ago."""
    allowed = terms.max_days + ((now - terms.follows.since).days if terms.follows else 0)
    fit_days = fit_days or allowed
    trials = dict(_trials(terms, history, minimum_n))
    ways = [_way(terms, score, trial) for (score, _), trial in trials.items()]
    asked, trial = ways[0], next(iter(trials.values()))
    can_keep = asked.has_history and not asked.not_allowed

    def fits(changed: Trial) -> bool:
        return can_keep and changed.fits(fit_days)

    margin_at = bisect_left(_MARGINS, True, key=lambda one: fits(trial._replace(margin_points=one)))
    plan = Plan(
        terms=terms,
        days=asked.days,
        fit_days=fit_days,
        margin_to_fit=next(iter(_MARGINS[margin_at:]), None),
        share_to_fit=next((one for one in _SHARES if fits(trial._replace(stages=[one]))), None),
        basis=_basis(history.thumbs) if history.thumbs else None,
        ways=ways,
        quickest=min(
            (one for one in ways if one.days), key=lambda one: one.days or 0, default=None
        ),
        objections=[],
        warnings=[],
    )
    warnings, objections = [], []
    if terms.decide_by and not history.deciding:
        sentence = unknown_score(terms.decide_by, history.scores)
        warnings.append(PlanWarning(code="unknownScore", sentence=sentence))
    if trial.least_days > allowed or (asked.has_history and (asked.days or allowed + 1) > allowed):
        how = "cannot" if trial.least_days > allowed else "is unlikely to"
        sentence = (
            f"It {how} be kept within its {counted(allowed, 'day')}, and would end undecided."
        )
        warnings.append(PlanWarning(code="tooSlow", sentence=sentence))
        if trial.pace and trial.pace.days >= DAYS_TO_REFUSE:
            sentence += f" {how_to_finish(plan, allowed)}"
            objections.append(Objection(code="tooSlow", sentence=sentence))
    words = {"summary": plan_summary(plan, trial), "sentence": plan_sentence(plan, trial)}
    return plan.model_copy(update={**words, "warnings": warnings, "objections": objections})


def _trials(
    terms: Terms, history: History, minimum_n: int
) -> Iterator[tuple[tuple[ScoreId | None, SplitBy], Trial]]:
    """The one that was asked for comes first. Of the rest, the safer come before the quicker."""
    asked = history.deciding or (score_id_in(terms.decide_by) if terms.decide_by else None)
    splits: list[SplitBy] = ["user"] if terms.follows else list(get_args(SplitBy))
    others = [(score, split) for score in (None, asked, *history.scores) for split in splits]
    for score, split in [(asked, terms.split_by), *others]:
        scored = history.scores.get(score) if score else None
        pace = (scored.pace if scored else None) if score else history.thumbs
        yield (
            (score, split),
            Trial(
                history,
                scored,
                pace,
                is_trusted=terms.trust_score and score == asked,
                split_by=split,
                stages=terms.stages or [(terms.follows and terms.follows.planned_share) or EVEN],
                hold_days=terms.hold_hours / 24 if terms.stages else None,
                margin_points=terms.margin_points,
                minimum_n=minimum_n,
            ),
        )


def _way(terms: Terms, score: ScoreId | None, trial: Trial) -> Way:
    not_allowed = _against(trial.score, is_trusted=trial.is_trusted) if trial.score else None
    days, slowest = trial.days() if trial.pace and not not_allowed else (None, None)
    return Way(
        decide_by=score.text if score else None,
        split_by=None if terms.follows else trial.split_by,
        trust_score=trial.is_trusted,
        has_history=bool(trial.pace),
        days=days,
        slowest=slowest,
        not_allowed=not_allowed,
    )


def _against(score: ScoreHistory, *, is_trusted: bool) -> str | None:
    if score.doubt:
        return DOUBTS[score.doubt]
    return (
        None if is_trusted or score.agreement.more_needed is not None else score.agreement.sentence
    )


def _basis(pace: Pace) -> Basis:
    days = round(max(pace.days, 1))
    return Basis(thumbs=pace.n, users=pace.users, days=days, down_rate=round(pace.rate, 4))
