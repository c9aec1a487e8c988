"""Plan, start, list, show and change rollouts, for admins."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field, Json, WithJsonSchema

from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.load.sources import source_at
from response_feedback.api.inputs import NamePath
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import (
    CHANGE_ROLLOUT,
    GET_ROLLOUT,
    LIST_ROLLOUTS,
    PLAN_ROLLOUT,
    START_ROLLOUT,
)
from response_feedback.messages.topic import sender
from response_feedback.model import Input, with_fields
from response_feedback.rollouts.by_hand import ALSO_SPELT, Action
from response_feedback.rollouts.models import Rollout, RolloutList, StartedRollout
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.plan_models import ObjectionCode, Plan
from response_feedback.rollouts.service import Rollouts
from response_feedback.rollouts.store import Store
from response_feedback.rollouts.terms import AskedTerms, PlanQuestion
from response_feedback.settings import Settings
from response_feedback.start_up import collect_garbage_rarely
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.table import Table

SECONDS_FOR_SAVINGS = 8  # The list is also the way to a roll-back.

collect_garbage_rarely()
settings = Settings.from_environment()
api = Api(settings)
table = Table.from_settings(settings, FOR_PAGES)
parts = Parts(
    Store(table.beside(settings.feedback_state_table)),
    Loader(table, source_at(settings.snapshot_url)),
    settings,
    sender(settings),
    table.now,
)
rollouts = Rollouts(parts, SECONDS_FOR_SAVINGS)


class ActionPath(NamePath):
    action: Annotated[Action, BeforeValidator(lambda text: ALSO_SPELT.get(text, text))]


class AsSeen(Input):
    version: int | None = Field(default=None, description="Refuse if it has changed since this.")


class AsShown(Input):
    despite: Annotated[
        list[ObjectionCode],
        BeforeValidator(lambda text: re.findall(r"[^\s,]+", text)),
        WithJsonSchema({"type": "string"}),
    ] = Field(
        default_factory=list,
        description="Start it over these objections of its plan, such as kept,tooSlow.",
    )


class WhichRun(Input):
    run: int | None = Field(default=None, ge=1, description="An earlier run's number.")


class Forcing(Input):
    force: bool = Field(default=False, description="Keep it even over its `objection`.")


class OnRollout(Input):
    path: NamePath


class OnRun(OnRollout):
    query: WhichRun


@with_fields({"query": PlanQuestion.deployed_with(settings)})
class ToPlan(Input):
    query: PlanQuestion


@with_fields({"body": Json[AskedTerms.deployed_with(settings)]})  # type: ignore[misc]
class ToStart(OnRollout):
    query: AsShown
    body: Json[AskedTerms]


class ToChange(Input):
    path: ActionPath
    query: AsSeen
    body: Annotated[Json[Forcing], BeforeValidator(lambda sent: sent or "{}")]


@api.route(PLAN_ROLLOUT, ToPlan, returns=Plan)
def plan_rollout(request: Request, inputs: ToPlan) -> Plan:
    return rollouts.plan(inputs.query)


@api.route(START_ROLLOUT, ToStart, returns=StartedRollout)
def start_rollout(request: Request, inputs: ToStart) -> StartedRollout:
    return rollouts.start(inputs.path.name, inputs.body, "console", inputs.query.despite)


@api.route(LIST_ROLLOUTS, Input, returns=RolloutList)
def list_rollouts(request: Request, inputs: Input) -> RolloutList:
    return rollouts.all()


@api.route(GET_ROLLOUT, OnRun, returns=Rollout)
def get_rollout(request: Request, inputs: OnRun) -> Rollout:
    return rollouts.status(inputs.path.name, inputs.query.run)


@api.route(CHANGE_ROLLOUT, ToChange, returns=Rollout)
def change_rollout(request: Request, inputs: ToChange) -> Rollout:
    path, version = inputs.path, inputs.query.version
    return rollouts.change(path.name, path.action, "console", version, force=inputs.body.force)


lambda_handler = api.resolve
