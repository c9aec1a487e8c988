"""How many days each unmet condition of a keep still needs, and so the keep itself."""

from datetime import timedelta
from itertools import pairwise
from math import ceil

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.decision.waiting import RECENT
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.rollouts.assessment import ROLLING_BACK
from response_feedback.rollouts.conditions import A_WHOLE_WEEK, Condition, time_with_answers
from response_feedback.rollouts.standing.progress import Progress

# These rest on every answer, and so are met sooner than what rests on thumbs or on the clock.
_MET_MEANWHILE = {
    ("read", "notChecked"),
    ("split", "tooFewAnswers"),
    ("guardrails", "unproven"),
    ("guardrails", "score"),
}


def leans_to_harm(decision: Decision) -> bool:
    """A range narrows from both ends, so past half the margin it clears zero before the margin."""
    harm = decision.deciding_harm
    return harm is not None and harm.value * 100 > decision.margin_points / 2


class Forecast:
    def __init__(self, progress: Progress) -> None:
        self._progress, self._run, self._check = progress, progress.run, progress.check
        self._hold = timedelta(hours=self._run.terms.hold_hours) / DAY
        self._is_over_a_year = False
        stopped = progress.assessment in (*ROLLING_BACK, "timeUp")
        self._days = {} if stopped else self._by_condition()

    def days_for(self, condition: Condition) -> int | None:
        progress, days = self._progress, self._days.get(condition)
        if progress.is_stuck("running") or progress.is_stuck(condition):
            return None
        is_unknown = self._is_over_a_year and condition == "range"
        return None if days is None or is_unknown else max(ceil(round(days, 6)), 1)

    @property
    def days_to_keep(self) -> int | None:
        progress = self._progress
        awaited = [
            self.days_for(one.condition) for one in progress.unmet if one not in _MET_MEANWHILE
        ]
        if progress.stuck or None in awaited:
            return None
        return max(filter(None, awaited), default=None)

    @property
    def is_too_slow(self) -> bool:
        """Whether it would still be waiting when its time is up."""
        left = (self._run.ends_by - self._progress.as_of) / DAY
        return any(days > left for days in self._days.values())

    def _by_condition(self) -> dict[Condition, float]:
        run, check, progress = self._run, self._check, self._progress
        days: dict[Condition, float | None] = {"answers": self._for_answers()}
        if run.terms.stages:
            days["stages"] = self._in_stage() + self._hold * len(run.terms.stages[run.stage :])
        days["week"] = (A_WHOLE_WEEK - time_with_answers(run, check, progress.as_of)) / DAY
        if check and progress.has_had_a_day:  # A decision takes its first hours for a whole day.
            days["range"] = self._for_a_verdict(check.decision)
            days["agreement"] = check.decision.days_needed
        unmet = {one.condition for one in progress.unmet}
        return {one: left for one, left in days.items() if one in unmet and left is not None}

    def _in_stage(self) -> float:
        run, check, progress = self._run, self._check, self._progress
        active = check.activity.days_in_stage if check and progress.traffic else []
        held = run.ran_for(progress.as_of, run.stage, active) / DAY
        return max(self._hold - held, self._for_answers() or 0, 0)

    def _for_answers(self) -> float | None:
        progress, traffic = self._progress, self._progress.traffic
        if not (traffic and self._check and self._check.is_whole):
            return None
        done = traffic.thinner.part_of_enough
        so_far = self._run.ran_for(progress.as_of, self._run.stage) / DAY
        return so_far * (1 / done - 1) if 0 < done < 1 else None

    def _for_a_verdict(self, decision: Decision) -> float | None:
        if decision.obstacle or not decision.deciding_harm or leans_to_harm(decision):
            return None
        missing = {one.code for one in decision.missing} - {"range", "guardrails"}
        if missing:  # The judge's agreement does not come sooner at a larger share.
            return decision.days_needed
        self._is_over_a_year = not decision.days_needed
        return self._at_coming_shares(decision.days_needed or MOST_DAYS)

    def _at_coming_shares(self, days: float) -> float:
        """A decision assumes the last week's share, but a more even split tells more in a day."""
        run, now, stages = self._run, self._progress.as_of, self._run.terms.stages
        week = [now - back * DAY for back in range(1, RECENT.days + 1)]
        since = [run.ran_for(now, stage, week) / DAY for stage in range(1, len(stages) + 2)]
        if not since[0] or not stages:
            return days
        spent = (earlier - later for earlier, later in pairwise(since))
        recent = sum(share * lasted for share, lasted in zip(stages, spent, strict=True)) / since[0]
        needed, passed, lasts = days * _evenness(recent), 0.0, self._in_stage()
        for share in stages[run.stage - 1 :]:
            if share == stages[-1] or needed <= _evenness(share) * lasts:
                break
            needed, passed, lasts = needed - _evenness(share) * lasts, passed + lasts, self._hold
        return passed + needed / _evenness(share)


def _evenness(share: float) -> float:
    return share * (1 - share)
