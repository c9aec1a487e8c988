"""GET the fleet report, the decision on a rollout, or any drop in quality, for admins."""

from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.fleet import Fleet
from response_feedback.analysis.load.sources import source_at
from response_feedback.analysis.report.models import FleetReport
from response_feedback.analysis.report.question import ReportQuestion
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.incidents.models import WatchResult
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.service import Incidents
from response_feedback.incidents.store import Store
from response_feedback.incidents.watch import Watch
from response_feedback.jobs import GET_DECISION, GET_FLEET, GET_WATCH
from response_feedback.model import Input, with_fields
from response_feedback.settings import Settings
from response_feedback.start_up import collect_garbage_rarely
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.table import Table

collect_garbage_rarely()
settings = Settings.from_environment()
api = Api(settings)
table = Table.from_settings(settings, FOR_PAGES)
fleet = Fleet(
    table, minimum_n=settings.feedback_arm_minimum_n, snapshot=source_at(settings.snapshot_url)
)
store = Store(table.beside(settings.feedback_state_table))
watch = Watch(fleet, Incidents(store, settings, None, table.now))


@with_fields({"query": ReportQuestion.deployed_with(settings)})
class AboutTheFleet(Input):
    query: ReportQuestion


@with_fields({"query": DecisionQuestion.deployed_with(settings)})
class AboutARollout(Input):
    query: DecisionQuestion


@with_fields({"query": WatchQuestion.deployed_with(settings)})
class AboutRecentThumbs(Input):
    query: WatchQuestion


@api.route(GET_FLEET, AboutTheFleet, returns=FleetReport)
def get_fleet(request: Request, inputs: AboutTheFleet) -> FleetReport:
    return fleet.report(inputs.query, with_trends=inputs.query.trends)


@api.route(GET_DECISION, AboutARollout, returns=Decision)
def get_decision(request: Request, inputs: AboutARollout) -> Decision:
    return fleet.decide(inputs.query)


@api.route(GET_WATCH, AboutRecentThumbs, returns=WatchResult)
def get_watch(request: Request, inputs: AboutRecentThumbs) -> WatchResult:
    return watch.preview(inputs.query)


lambda_handler = api.resolve
