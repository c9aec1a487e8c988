"""How far an open or undecided run has come, by the conditions that its step goes by."""

from datetime import datetime
from functools import cached_property

from response_feedback.analysis.calendar import DAY
from response_feedback.rollouts.assessment import Assessment, assess
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.conditions import Condition, Unmet, unmet_conditions
from response_feedback.rollouts.run import LEASE, Run
from response_feedback.rollouts.standing.holdups import last_seen_at, one_sided_guardrail

_NEVER_MEND_THEMSELVES = ("paused", "lapsed", "untested", "noAnswers", "silent")


def is_stale(run: Run, check: Check | None, now: datetime) -> bool:
    """A run that has no lease cannot lapse, and one that has can fail to save its figures."""
    return run.is_judged(now) and now - last_seen_at(run, check) > LEASE


class Progress:
    def __init__(self, run: Run, check: Check | None, now: datetime) -> None:
        self.run, self.check, self.now = run, check, now
        # Time that has passed since the last step has not been judged, and so does not yet count.
        self.as_of = check.at if check else now
        self.traffic = check.traffic_in_stage(run) if check else None

    @cached_property
    def assessment(self) -> Assessment:
        run = self.run
        if run.state == "undecided":
            return "timeUp"
        if run.has_lapsed(self.now):
            return "lapsed"
        return assess(run, self.check, self.now if run.state == "paused" else self.as_of)

    @cached_property
    def unmet(self) -> list[Unmet]:
        run, unmet = self.run, list(unmet_conditions(self.run, self.check, self.as_of))
        if run.swapped_to or self.assessment == "swapped":
            unmet.insert(0, Unmet("tested", "untested"))
        if run.has_lapsed(self.now) or is_stale(run, self.check, self.now):
            unmet.insert(0, Unmet("running", "lapsed"))
        return unmet

    @cached_property
    def stuck(self) -> list[Unmet]:
        """Those that need a person. With no answers, only the cause of that does."""
        stuck = [one for one in self.unmet if self._needs_a_person(one)]
        if self.has_no_answers:
            return [one for one in stuck if one.wait in (*_NEVER_MEND_THEMSELVES, "snapshot")]
        return stuck

    def is_stuck(self, condition: Condition) -> bool:
        return any(one.condition == condition for one in self.stuck)

    @property
    def has_no_answers(self) -> bool:
        """In its stage, so far as is known. Answers that could not be read are not none."""
        check = self.check
        if not check:
            return True
        if not check.is_whole:
            return False
        if self.run.terms.stages:
            return not (self.traffic and self.traffic.answers)
        return not check.has_answers

    @property
    def has_had_a_day(self) -> bool:
        """Before that, what is amiss may only be what has not yet arrived."""
        return self.run.ran_for(self.as_of) >= DAY

    def _needs_a_person(self, unmet: Unmet) -> bool:
        run, (condition, wait) = self.run, unmet
        if wait in _NEVER_MEND_THEMSELVES:
            return True
        if wait == "wrongSplit":
            return wait == self.assessment or run.ran_for(self.as_of, run.stage) >= DAY
        if wait == "stagePassed":
            return run.terms.advise and wait == self.assessment
        if wait == "snapshot":  # A run of our own split lapses instead.
            is_due = wait == self.assessment or self.has_had_a_day
            return condition == "read" and is_due and not run.terms.stages
        if not (self.check and self.has_had_a_day):
            return False
        decision = self.check.decision
        if condition == "guardrails":
            return bool(one_sided_guardrail(decision))
        return wait == "score" and any(
            one.needs_a_person for one in decision.needs if one.code == condition
        )
