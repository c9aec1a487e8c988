"""GET the fleet report, the decision on a rollout, or any drop in quality, for admins."""

from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.in_a_function import fleet_of
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.models import FleetReport
from response_feedback.analysis.watch.models import WatchResult
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import GET_DECISION, GET_FLEET, GET_WATCH
from response_feedback.model import Input, with_fields
from response_feedback.settings import Settings
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.table import Table

settings = Settings.from_environment()
api = Api(settings)
fleet = fleet_of(Table.from_settings(settings, FOR_PAGES), settings)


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


@api.route(GET_WATCH, Input, returns=WatchResult)
def get_watch(request: Request, inputs: Input) -> WatchResult:
    return fleet.watch()


lambda_handler = api.resolve
