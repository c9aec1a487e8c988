"""List the watch's incidents, and close one, for admins."""

from pydantic import Field

from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.incidents.models import Incident, IncidentList
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.service import Incidents
from response_feedback.incidents.store import Store
from response_feedback.jobs import CLOSE_INCIDENT, LIST_INCIDENTS
from response_feedback.messages.topic import sender
from response_feedback.model import Input, with_fields
from response_feedback.settings import Settings
from response_feedback.table.table import Table

settings = Settings.from_environment()
api = Api(settings)
table = Table.from_settings(settings)
store = Store(table.beside(settings.feedback_state_table))
incidents = Incidents(store, settings, sender(settings), table.now)
Deployed = WatchQuestion.deployed_with(settings)


class IncidentPath(Input):
    id: int = Field(ge=1)


@with_fields({"query": Deployed})
class ToList(Input):
    query: WatchQuestion


class ToClose(Input):
    path: IncidentPath


@api.route(LIST_INCIDENTS, ToList, returns=IncidentList)
def list_incidents(request: Request, inputs: ToList) -> IncidentList:
    return incidents.all(inputs.query)


@api.route(CLOSE_INCIDENT, ToClose, returns=Incident)
def close_incident(request: Request, inputs: ToClose) -> Incident:
    return incidents.close(inputs.path.id, Deployed())


lambda_handler = api.resolve
