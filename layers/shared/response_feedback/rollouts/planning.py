"""Read the last four weeks, and make a plan with all that stands in a start's way."""

from collections.abc import Iterator
from typing import NamedTuple

from response_feedback.analysis.decision.cautions import of_question
from response_feedback.analysis.decision.decide import arms_of
from response_feedback.analysis.load.swept import FAILURES
from response_feedback.deadline import deadline, seconds_left
from response_feedback.errors import Conflict, InvalidInput, Unavailable
from response_feedback.observability import cause_of, degraded
from response_feedback.rollouts.candidate_cost import (
    COLUMNS_FOR_A_PRICE,
    CandidateCost,
    ListPrice,
    candidate_cost,
)
from response_feedback.rollouts.history import COLUMNS_FOR_A_PLAN, LOOKS_BACK, History, history_of
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.plan import plan_for
from response_feedback.rollouts.plan_models import Objection, Plan, PlanWarning
from response_feedback.rollouts.plan_wording import already_open, loss_of
from response_feedback.rollouts.run import Run, Terms
from response_feedback.rollouts.terms import PlanQuestion, question_on

SECONDS_TO_START = 4  # Of a request's time, these are kept for storing the run.

_NOBODY_TOLD = PlanWarning(
    code="nobodyTold",
    sentence="Nobody would be told how it ends, because no check has yet run with a topic for "
    "its messages. Whoever deploys this can set alarmTopicArn, and subscribe to that topic.",
)
_NO_SNAPSHOT = PlanWarning(
    code="noSnapshot",
    sentence="Only a snapshot can find a host's answers, and none is set here. Until they are "
    "read it is not kept, unless you let thumbs decide alone. Do not deploy with allAnswers=false.",
)
_BESIDE_HOST = PlanWarning(
    code="besideHost",
    sentence="The host chat app never asks a rollout which side a user is on, so its answers "
    "would not take part. To judge those, follow a split that the host makes.",
)


class NotStarted(Conflict):
    """Its plan has an objection that nobody has overruled."""

    def __init__(self, plan: Plan) -> None:
        reasons = " ".join(one.sentence for one in plan.objections)
        super().__init__(f"{plan.name} was not started. {reasons}")
        self.plan = plan


class _Read(NamedTuple):
    history: History
    warnings: list[PlanWarning]
    lacking: str | None = None  # Why the history is only a part, which is no ground to refuse.
    cost: CandidateCost | None = None


class Planner:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def plan(self, asked: PlanQuestion) -> Plan:
        terms = asked.fixed(self._parts.settings, self._parts.now())
        if name := asked.rollout_name:
            last = stored.run if (stored := self._parts.store.find(name)) else None
            if last and last.is_open:
                raise InvalidInput(f"rolloutName: {already_open(last)}")
            return self.to_start(name, terms, last, asked.days, self._price(asked))
        return self._plan(terms, self._read(terms, self._price(asked)), asked.days)

    def to_start(
        self,
        name: str,
        terms: Terms,
        last: Run | None,
        fit_days: int | None = None,
        price: ListPrice | None = None,
    ) -> Plan:
        """A plan is only advice, so a history that is slow or cannot be read stops no start."""
        if last and last.is_open:
            raise Conflict(already_open(last))
        objections = []
        if last and last.state == "kept":
            loss = loss_of(self._parts.store.checked(last), terms)
            objections.append(Objection(code="kept", sentence=loss))
        try:
            with deadline(seconds_left() - SECONDS_TO_START):
                read = self._read(terms, price)
        except (Unavailable, *FAILURES) as error:
            degraded("the history for a plan", cause := cause_of(error))
            read = _Read(History(is_unread=True), [], cause)
        plan = self._plan(terms, read, fit_days)
        return plan.model_copy(update={"name": name, "objections": objections + plan.objections})

    def _price(self, asked: PlanQuestion) -> ListPrice | None:
        if not asked.candidate_model:
            return None
        # Slow to import, and the function that plans also rolls back.
        from response_feedback.rollouts.list_prices import list_price_of

        return list_price_of(asked.candidate_model, self._parts.now())

    def _read(self, terms: Terms, price: ListPrice | None) -> _Read:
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

    def _plan(self, terms: Terms, read: _Read, fit_days: int | None) -> Plan:
        minimum_n = self._parts.settings.feedback_arm_minimum_n
        plan = plan_for(terms, read.history, fit_days, self._parts.now(), minimum_n)
        warnings, changes = [*read.warnings, *plan.warnings], dict[str, object]()
        if read.lacking:
            sentence = f"Its history was not all read, so it is not refused. {read.lacking}"
            warnings.append(PlanWarning(code="unread", sentence=sentence))
            changes["objections"] = []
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
