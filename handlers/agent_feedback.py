"""GET how one agent's answers are rated, for its authors."""

from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from response_feedback.analysis.authors.models import AgentFeedback
from response_feedback.analysis.authors.service import Agents
from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.load.sources import source_at
from response_feedback.answers.agent_names import NAME_RULE, agent_name
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import GET_AGENT
from response_feedback.model import Input
from response_feedback.settings import Settings
from response_feedback.start_up import collect_garbage_rarely
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import SESSION_ID_RULE, can_hold_thumbs

collect_garbage_rarely()
settings = Settings.from_environment()
api = Api(settings)
table = Table.from_settings(settings, FOR_PAGES)
agents = Agents(Loader(table, source_at(settings.snapshot_url)), table.now, settings)


def _checked_agent(text: str) -> str:
    # It goes into a URL of the host's, where "/" or ".." would ask about another agent.
    if agent := text if can_hold_thumbs(text) else agent_name(text):
        return agent
    raise ValueError(f"{SESSION_ID_RULE}, or else {NAME_RULE}")


class AgentPath(Input):
    agent_id: Annotated[str, AfterValidator(_checked_agent)]


class OnAgent(Input):
    path: AgentPath
    parameters: dict[str, str] = Field(validation_alias="query")

    @field_validator("parameters")
    @classmethod
    def _none(cls, parameters: dict[str, str]) -> dict[str, str]:
        if parameters:
            raise ValueError("must be empty, because the window is fixed")
        return parameters


@api.route(GET_AGENT, OnAgent, returns=AgentFeedback)
def get_agent(request: Request, inputs: OnAgent) -> AgentFeedback:
    return agents.feedback(inputs.path.agent_id, request.user_id)


lambda_handler = api.resolve
