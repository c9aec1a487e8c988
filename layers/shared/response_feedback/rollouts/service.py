"""What people do with rollouts: plan, start, look, and change one by hand."""

import secrets
from collections.abc import Iterator, Sequence

from response_feedback.analysis.decision.cautions import of_question
from response_feedback.analysis.decision.decide import arms_of
from response_feedback.analysis.load.window import window_on
from response_feedback.answers.marks import rollout_name
from response_feedback.deadline import deadline
from response_feedback.errors import Conflict, FeedbackError
from response_feedback.observability import degraded, logger
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.models import Rollout, RolloutList, StartedRollout
from response_feedback.rollouts.pace import LOOKS_BACK, pace_of
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.plan import Plan, PlanWarning, plan_for
from response_feedback.rollouts.run import Run, Terms, Through
from response_feedback.rollouts.saved import Saved, saved_by
from response_feedback.rollouts.step import Action, by_hand
from response_feedback.rollouts.telling import tell
from response_feedback.rollouts.terms import AskedTerms, PlanQuestion, question_of, question_on
from response_feedback.rollouts.wording import STATE_WORDS
from response_feedback.state.records import CHANGED_MEANWHILE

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


class Rollouts:
    def __init__(self, parts: Parts, seconds_for_savings: float = float("inf")) -> None:
        self._parts = parts
        self._seconds_for_savings = seconds_for_savings

    def plan(self, asked: PlanQuestion) -> Plan:
        terms = asked.fixed(self._parts.settings, self._parts.now())
        return self._plan(terms, asked.days)

    def start(self, typed_name: str, asked: AskedTerms, through: Through) -> StartedRollout:
        name, terms = rollout_name(typed_name), asked.fixed(self._parts.settings, self._parts.now())
        last = self._parts.store.find(name)
        if last and last.run.is_open:
            state = STATE_WORDS[last.run.state]
            raise Conflict(f"{name} is already {state}, and its terms are fixed. End it first.")
        plan = self._plan(terms)
        if last and last.run.state == "kept" and last.run.terms.stages:
            plan = plan.model_copy(update={"warnings": [*plan.warnings, _WAS_KEPT]})

        def after(ended: Run | None) -> Run:
            return Run.started(name, terms, secrets.token_hex(8), through, self._parts.now(), ended)

        stored = (
            self._parts.store.update(last, after)
            if last
            else self._parts.store.put(after(None), None)
        )
        return StartedRollout(**dict(Rollout.of(stored.run, None, self._parts.now())), plan=plan)

    def change(
        self, typed_name: str, action: Action, through: Through, seen_version: int | None = None
    ) -> Rollout:
        """It reads only the state table, so that nothing slow or broken delays a roll-back."""
        stored, now = self._parts.store.get(rollout_name(typed_name)), self._parts.now()
        if seen_version not in (None, stored.run.version):
            raise Conflict(CHANGED_MEANWHILE)
        check = self._parts.store.check_on(stored.run)
        stored = self._parts.store.update(
            stored, lambda run: by_hand(run, action, check, through, now)
        )
        shown = Rollout.of(stored.run, check, now)
        try:
            sent = tell(self._parts, stored)
        except FeedbackError as error:
            logger.warning("A message waits for the next step", cause=error.detail)
            return shown
        return shown.model_copy(update={"unsent_messages": shown.unsent_messages - sent})

    def status(self, typed_name: str) -> Rollout:
        run = self._parts.store.get(rollout_name(typed_name)).run
        check = self._parts.store.check_on(run)
        return Rollout.of(
            run, check, self._parts.now(), self._savings([(run, check)], []).get(run.name)
        )

    def all(self, *, with_savings: bool = True) -> RolloutList:
        found = self._parts.store.everything()
        runs = [stored.run for stored in found.runs]
        runs.sort(key=lambda run: (run.is_open, run.history[-1].at), reverse=True)
        checked = list(zip(runs, self._parts.store.checks_on(runs), strict=True))
        warnings = list(found.unreadable)
        saved, now = self._savings(checked if with_savings else [], warnings), self._parts.now()
        return RolloutList(
            rollouts=[Rollout.of(run, check, now, saved.get(run.name)) for run, check in checked],
            saved_usd=round(sum(one.usd for one in saved.values()), 2) if saved else None,
            saved_n=len(saved),
            warnings=warnings,
        )

    def _plan(self, terms: Terms, fit_days: int | None = None) -> Plan:
        now, minimum_n = self._parts.now(), self._parts.settings.feedback_arm_minimum_n
        question = question_on(terms, now - LOOKS_BACK, self._parts.settings)
        with self._parts.loader.load(question, question.span(now), now, thumbs_only=True) as loaded:
            unread = loaded.completeness.thumbs.unread
            pace = pace_of(question, loaded, now, minimum_n)
            unmatched = [
                PlanWarning(code=one.code, sentence=one.sentence)
                for one in of_question(question, arms_of(question, loaded), loaded)
                if one.code == "filter" or (one.code == "unknownArm" and terms.follows)
            ]
        plan = plan_for(terms, pace, fit_days, now, minimum_n, is_unread=bool(unread))
        warnings = [*unmatched, *plan.warnings, *self._of_setup(terms)]
        return plan.model_copy(update={"warnings": warnings})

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

    def _savings(
        self, checked: Sequence[tuple[Run, Check | None]], warnings: list[str]
    ) -> dict[str, Saved]:
        """They are by name. What cannot be read goes into `warnings`, and the rest still shows."""
        kept = [
            (run, saving)
            for run, check in checked
            if run.state == "kept" and check and (saving := check.decision.saving)
            if saving.is_clear
        ]
        saved: dict[str, Saved] = {}
        if not kept:
            return saved
        now, unknown = self._parts.now(), []
        try:
            with (
                deadline(self._seconds_for_savings),
                self._parts.read([run for run, _ in kept], now) as relation,
            ):
                for run, saving in kept:
                    question = question_of(run, self._parts.settings, now)
                    with window_on(relation, question, question.span(now)) as loaded:
                        if unread := loaded.completeness.answers.unread:
                            unknown.append(unread)
                        elif found := saved_by(question, saving, loaded):
                            saved[run.name] = found
        except FeedbackError as error:
            degraded("what kept rollouts have saved", error.detail)
            unknown.append(error.detail)
        warnings += [f"What was saved so far is not known. {cause}" for cause in unknown[:1]]
        return saved
