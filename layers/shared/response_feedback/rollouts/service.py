"""What people do with rollouts: plan, start, look, and change one by hand."""

import secrets
from collections.abc import Iterator
from typing import NamedTuple

from response_feedback.analysis.decision.cautions import of_question
from response_feedback.analysis.decision.decide import arms_of
from response_feedback.analysis.load.swept import FAILURES
from response_feedback.analysis.wording import listed
from response_feedback.answers.marks import rollout_name
from response_feedback.deadline import deadline, seconds_left
from response_feedback.errors import Conflict, FeedbackError, RolloutNotFound, Unavailable
from response_feedback.observability import cause_of, degraded, logger
from response_feedback.rollouts.by_hand import HOW_TO_FORCE, Action, by_hand
from response_feedback.rollouts.candidate_cost import (
    COLUMNS_FOR_A_PRICE,
    CandidateCost,
    ListPrice,
    candidate_cost,
)
from response_feedback.rollouts.history import COLUMNS_FOR_A_PLAN, LOOKS_BACK, History, history_of
from response_feedback.rollouts.models import RUNS_SHOWN, Rollout, RolloutList, StartedRollout
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.plan import plan_for
from response_feedback.rollouts.plan_models import Plan, PlanWarning
from response_feedback.rollouts.run import Run, Terms, Through
from response_feedback.rollouts.saved import savings_of
from response_feedback.rollouts.store import Checked
from response_feedback.rollouts.telling import tell
from response_feedback.rollouts.terms import AskedTerms, PlanQuestion, question_on
from response_feedback.rollouts.wording import standing, state_words
from response_feedback.state.records import CHANGED_MEANWHILE

SECONDS_TO_START = 4  # Of a request's time, these are kept for storing the run.

_NOBODY_TOLD = PlanWarning(
    code="nobodyTold",
    sentence="Nobody would be told how it ends: no step with a topic has run. "
    "Deploy with alarmTopicArn, and subscribe to that topic.",
)
_NO_SNAPSHOT = PlanWarning(
    code="noSnapshot",
    sentence="Only a snapshot can find a host's answers, and none is set here. Until they are "
    "read it is not kept, unless you give thumbsOnly. Do not deploy with allAnswers=false.",
)
_BESIDE_HOST = PlanWarning(
    code="besideHost",
    sentence="The host does not call choose, so its answers would be on neither side. "
    "To follow its own split, give dimension, control and candidate.",
)
_WAS_KEPT = PlanWarning(
    code="wasKept",
    sentence="Its last run was kept, so everyone had the candidate. Most now get control again.",
)


class _Read(NamedTuple):
    history: History
    warnings: list[PlanWarning]
    lacking: str | None = None  # Why the history is only a part, which is no ground to refuse.
    cost: CandidateCost | None = None


class Rollouts:
    def __init__(self, parts: Parts, seconds_for_savings: float = float("inf")) -> None:
        self._parts = parts
        self._seconds_for_savings = seconds_for_savings

    def plan(self, asked: PlanQuestion) -> Plan:
        terms = asked.fixed(self._parts.settings, self._parts.now())
        price = None
        if asked.candidate_model:
            # Slow to import, and the function that plans also rolls back.
            from response_feedback.rollouts.list_prices import list_price_of

            price = list_price_of(asked.candidate_model, self._parts.now())
        return self._plan(terms, self._read(terms, price), asked.days)

    def start(self, typed_name: str, asked: AskedTerms, through: Through) -> StartedRollout:
        store = self._parts.store
        name, terms = rollout_name(typed_name), asked.fixed(self._parts.settings, self._parts.now())
        if last := store.find(name):
            _refuse_to_replace(last.run, force=asked.force)
        plan = self._plan_to_start(terms)
        if plan.refusal and not asked.force:
            raise Conflict(f"{name} was not started. {plan.refusal}")
        if last and last.run.state == "kept" and last.run.terms.stages:
            plan = plan.model_copy(update={"warnings": [*plan.warnings, _WAS_KEPT]})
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
            rollouts=[Rollout.of(one, now, saved, earlier) for one in checked],
            saved_usd=round(sum(one.usd for one in saved.values()), 2) if saved else None,
            saved_n=len(saved),
            warnings=[*found.unreadable, *unreadable, *unknown],
        )

    def _plan_to_start(self, terms: Terms) -> Plan:
        """A plan is only advice, so a history that is slow or cannot be read stops no start."""
        try:
            with deadline(seconds_left() - SECONDS_TO_START):
                read = self._read(terms)
        except (Unavailable, *FAILURES) as error:
            degraded("the history for a plan", cause := cause_of(error))
            read = _Read(History(is_unread=True), [], cause)
        return self._plan(terms, read)

    def _read(self, terms: Terms, price: ListPrice | None = None) -> _Read:
        now, minimum_n = self._parts.now(), self._parts.settings.feedback_arm_minimum_n
        question = question_on(terms, now - LOOKS_BACK, self._parts.settings)
        columns = COLUMNS_FOR_A_PLAN | (COLUMNS_FOR_A_PRICE if price else {})
        question = question.model_copy(update={"more_columns": columns})
        with self._parts.loader.load(question, question.span(now), now) as loaded:
            history, complete = history_of(question, loaded, now, minimum_n), loaded.completeness
            unmatched = [
                PlanWarning(code=one.code, sentence=one.sentence)
                for one in of_question(question, arms_of(question, loaded), loaded)
                if one.code == "filter" or (one.code == "unknownArm" and terms.follows)
            ]
            # With no answers at all, a plan by thumbs rests on those alone.
            uses_answers = history.answers or terms.decide_by
            lacking = complete.thumbs.unread or (complete.answers.unread if uses_answers else None)
            cost = candidate_cost(price, question, loaded) if price else None
        return _Read(history, unmatched, lacking, cost)

    def _plan(self, terms: Terms, read: _Read, fit_days: int | None = None) -> Plan:
        minimum_n = self._parts.settings.feedback_arm_minimum_n
        plan = plan_for(terms, read.history, fit_days, self._parts.now(), minimum_n)
        warnings, changes = [*read.warnings, *plan.warnings], dict[str, object]()
        if read.lacking:
            sentence = f"Its history was not all read, so it is not refused. {read.lacking}"
            warnings.append(PlanWarning(code="unread", sentence=sentence))
            changes["refusal"] = None
        if cost := read.cost:
            changes |= {"candidate_cost": cost, "sentence": f"{plan.sentence} {cost.sentence}"}
        return plan.model_copy(update=changes | {"warnings": [*warnings, *self._of_setup(terms)]})

    def _of_setup(self, terms: Terms) -> Iterator[PlanWarning]:
        settings, store = self._parts.settings, self._parts.store
        if not (self._parts.send or (store.exists and store.everything().step_has_topic)):
            yield _NOBODY_TOLD
        if terms.follows and not (
            settings.snapshot_url or settings.jwt_issuer or terms.thumbs_only
        ):
            yield _NO_SNAPSHOT
        if settings.host_api_url and not terms.follows:
            yield _BESIDE_HOST


def _refuse_to_replace(last: Run, *, force: bool) -> None:
    if last.is_open:
        state = state_words(last)
        raise Conflict(f"{last.name} is already {state}, and its terms are fixed. End it first.")
    if last.state == "kept" and not force:
        loss = "replace that verdict" if last.terms.follows else "put most users back on control"
        raise Conflict(
            f"{last.name} {standing(last)}, and a new run would {loss}. "
            f"To start it anyway, {HOW_TO_FORCE}"
        )
