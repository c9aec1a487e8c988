"""What people do with rollouts: plan, start, look, and change one by hand."""

import secrets
from collections.abc import Collection

from response_feedback.analysis.wording import listed
from response_feedback.answers.marks import rollout_name
from response_feedback.errors import Conflict, FeedbackError, RolloutNotFound
from response_feedback.observability import logger
from response_feedback.rollouts.by_hand import Action, by_hand
from response_feedback.rollouts.models import RUNS_SHOWN, Rollout, RolloutList, StartedRollout
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.plan_models import ObjectionCode, Plan
from response_feedback.rollouts.plan_wording import was_kept
from response_feedback.rollouts.planning import NotStarted, Planner
from response_feedback.rollouts.run import Run, Through
from response_feedback.rollouts.saved import saved_lately, savings_of
from response_feedback.rollouts.store import Checked
from response_feedback.rollouts.telling import tell
from response_feedback.rollouts.terms import AskedTerms, PlanQuestion
from response_feedback.state.records import CHANGED_MEANWHILE


class Rollouts:
    def __init__(self, parts: Parts, seconds_for_savings: float = float("inf")) -> None:
        self._parts = parts
        self._seconds_for_savings = seconds_for_savings

    def plan(self, asked: PlanQuestion) -> Plan:
        return Planner(self._parts).plan(asked)

    def start(
        self,
        typed_name: str,
        asked: AskedTerms,
        through: Through,
        despite: Collection[ObjectionCode] = (),
    ) -> StartedRollout:
        """`despite` overrules the objections that it names, and `force` overrules them all."""
        store = self._parts.store
        name, terms = rollout_name(typed_name), asked.fixed(self._parts.settings, self._parts.now())
        last = store.find(name)
        plan = Planner(self._parts).to_start(name, terms, last.run if last else None)
        if not asked.force and any(one.code not in despite for one in plan.objections):
            raise NotStarted(plan)
        if last and last.run.state == "kept" and last.run.terms.stages:
            plan = plan.model_copy(update={"warnings": [*plan.warnings, was_kept(terms)]})
        now = self._parts.now()

        def after(ended: Run | None) -> Run:
            return Run.started(name, terms, secrets.token_hex(8), through, now, ended)

        if last:
            store.put_earlier(last.run, terms.follows.since if terms.follows else now, now)
        run = (store.update(last, after) if last else store.put(after(None), None)).run
        earlier, _ = store.earlier_than([run])
        shown = Rollout.of(Checked(run=run, check=None), now, earlier=earlier)
        return StartedRollout(**dict(shown), plan=plan)

    def change(
        self,
        typed_name: str,
        action: Action,
        through: Through,
        seen_version: int | None = None,
        *,
        force: bool = False,
    ) -> Rollout:
        """It reads only the state table, so that nothing slow or broken delays a roll-back."""
        store = self._parts.store
        stored, now = store.get(rollout_name(typed_name)), self._parts.now()
        if seen_version not in (None, stored.run.version):
            raise Conflict(CHANGED_MEANWHILE)
        checked = store.checked(stored.run)
        stored = store.update(
            stored,
            lambda run: by_hand(run, action, checked.latest_check, through, now, force=force),
        )
        shown = Rollout.of(checked.model_copy(update={"run": stored.run}), now)
        try:
            sent = tell(self._parts, stored)
        except FeedbackError as error:
            logger.warning("A message waits for the next step", cause=error.detail)
            return shown
        return shown.model_copy(update={"unsent_messages": shown.unsent_messages - sent})

    def status(self, typed_name: str, number: int | None = None) -> Rollout:
        """`number` is that of an earlier run."""
        store = self._parts.store
        run = store.get(rollout_name(typed_name)).run
        earlier, _ = store.earlier_than([run])
        runs = {one.run.run: one for one in (store.checked(run), *earlier)}
        if not (shown := runs.get(number or run.run)):
            known = listed([str(one) for one in sorted(runs)[-RUNS_SHOWN:]])
            raise RolloutNotFound(f"{run.name} has no run {number}. Its last runs are: {known}.")
        saved, _ = savings_of(
            [shown, *earlier[:RUNS_SHOWN]], self._parts, self._seconds_for_savings
        )
        return Rollout.of(shown, self._parts.now(), saved, earlier)

    def all(self, *, with_savings: bool = True) -> RolloutList:
        store = self._parts.store
        found = store.everything()
        runs = [stored.run for stored in found.runs]
        runs.sort(key=lambda run: (run.is_open, run.history[-1].at), reverse=True)
        checked, (earlier, unreadable) = store.all_checked(runs), store.earlier_than(runs)
        saved, unknown = savings_of(
            [*checked, *earlier] if with_savings else [], self._parts, self._seconds_for_savings
        )
        now = self._parts.now()
        return RolloutList(
            rollouts=[Rollout.of(one.without_daily(), now, saved, earlier) for one in checked],
            saved_usd=round(sum(one.usd for one in saved.values()), 2) if saved else None,
            saved_n=len(saved),
            saved_lately_usd=saved_lately(saved.values()),
            warnings=[*found.unreadable, *unreadable, *unknown],
        )
