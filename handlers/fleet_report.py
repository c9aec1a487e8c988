"""GET the fleet report, or the decision on a rollout, for admins."""

import gc

from response_feedback.api.dispatch import Api
from response_feedback.api.request import Request
from response_feedback.jobs import GET_DECISION, GET_FLEET
from response_feedback.rules.fleet.decision_models import Decision
from response_feedback.rules.fleet.decision_question import DecisionQuestion
from response_feedback.rules.fleet.models import FleetReport
from response_feedback.rules.fleet.question import Question
from response_feedback.rules.model import Input, with_fields
from response_feedback.services.fleet import Fleet
from response_feedback.settings import Settings
from response_feedback.snapshot.reader import SnapshotReader
from response_feedback.snapshot.store import store_at
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.table import Table

# A large report keeps so many objects that the default would spend a fifth of its CPU on them.
gc.set_threshold(200_000)

settings = Settings.from_environment()
api = Api(settings)
snapshot = None
if settings.snapshot_url:
    # Imported here, because DuckDB's layer comes only with a snapshot.
    from response_feedback.snapshot.duck import duckdb_engine

    snapshot = SnapshotReader(store_at(settings.snapshot_url), duckdb_engine)
fleet = Fleet(
    Table.from_settings(settings, FOR_PAGES),
    minimum_n=settings.feedback_arm_minimum_n,
    snapshot=snapshot,
)


@with_fields({"query": Question.with_dimensions(settings.feedback_dimensions)})
class AboutTheFleet(Input):
    query: Question


@with_fields({"query": DecisionQuestion.with_dimensions(settings.feedback_dimensions)})
class AboutARollout(Input):
    query: DecisionQuestion


@api.route(GET_FLEET, AboutTheFleet, returns=FleetReport)
def get_fleet(request: Request, inputs: AboutTheFleet) -> FleetReport:
    return fleet.report(inputs.query)


@api.route(GET_DECISION, AboutARollout, returns=Decision)
def get_decision(request: Request, inputs: AboutARollout) -> Decision:
    return fleet.decide(inputs.query)


lambda_handler = api.resolve
