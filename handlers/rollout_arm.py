"""GET a user's arm, for an app's server that cannot use the Python recorder."""

from typing import Literal

from pydantic import Field

from response_feedback.answers.marks import rollout_name
from response_feedback.api.inputs import NamePath
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import GET_ARM
from response_feedback.model import Input, Output
from response_feedback.recording.choosing import Chooser
from response_feedback.recording.inputs import UserId
from response_feedback.recording.problems import Problems
from response_feedback.settings import Settings
from response_feedback.state.assignment import gets_candidate
from response_feedback.table.table import Table

settings = Settings.from_environment()
api = Api(settings)
state_table = Table.from_settings(settings).beside(settings.feedback_state_table)
chooser = Chooser(state_table, Problems(strict=False))


class ForUser(Input, str_strip_whitespace=True):
    user_id: UserId


class AboutAnArm(Input):
    path: NamePath
    query: ForUser


class ChosenArm(Output):
    arm: Literal["control", "candidate"]
    mark: str | None = Field(description="Send it in `marks` with the answer.")


@api.route(GET_ARM, AboutAnArm, returns=ChosenArm)
def get_arm(request: Request, inputs: AboutAnArm) -> ChosenArm:
    mark = chooser.mark_for(rollout_name(inputs.path.name), inputs.query.user_id)
    arm: Literal["control", "candidate"] = "candidate" if gets_candidate(mark) else "control"
    return ChosenArm(arm=arm, mark=mark.text if mark else None)


lambda_handler = api.resolve
