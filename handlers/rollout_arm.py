"""GET a user's or a conversation's arm, for an app's server that cannot use the Python recorder."""

from functools import cache
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from response_feedback.answers.marks import LABEL_RULE, NO_LABEL, Labels, is_label, rollout_name
from response_feedback.api.inputs import NamePath
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import GET_ARM
from response_feedback.model import Input, Output
from response_feedback.recording.choosing import Chooser
from response_feedback.recording.inputs import SessionId, UserId
from response_feedback.recording.problems import Problems
from response_feedback.settings import Settings
from response_feedback.state.assignment import SplitBy, gets_candidate
from response_feedback.table.table import Table

settings = Settings.from_environment()
api = Api(settings)
state_table = Table.from_settings(settings).beside(settings.feedback_state_table)


@cache
def started_chooser() -> Chooser:
    """The first request starts it, so that importing this module reads no table."""
    chooser = Chooser(state_table, Problems(strict=False))
    chooser.read_ahead()
    return chooser


def _label(text: str) -> str:
    if not is_label(text):
        raise ValueError(LABEL_RULE)
    return text


Label = Annotated[str, AfterValidator(_label)]


class ForUser(Input, str_strip_whitespace=True):
    user_id: UserId
    session_id: SessionId | None = Field(
        default=None,
        description="Without it, a run that is split by conversation gives control, on neither "
        "side.",
    )
    control_label: Label | None = Field(default=None, description="As for the candidate.")
    candidate_label: Label | None = Field(
        default=None,
        description=f"A model's id or a code for the value, or else `{NO_LABEL}`. It is stored, "
        "so never send text. A label that the run did not test gets control.",
    )

    @property
    def labels(self) -> Labels | None:
        """A client that was written for 0.3.0 sends neither."""
        if not (self.control_label or self.candidate_label):
            return None
        return self.control_label or NO_LABEL, self.candidate_label or NO_LABEL


class AboutAnArm(Input):
    path: NamePath
    query: ForUser


class ChosenArm(Output):
    arm: Literal["control", "candidate"]
    mark: str | None = Field(description="Send it in `marks` with the answer.")
    cause: Literal["untested", "stateUnknown"] | None = Field(
        description="Why this is control, if the rollout did not choose that."
    )
    split_by: SplitBy | None = Field(
        description="Whether the arm is the user's, or only this conversation's. It is null if "
        "no rollout of that name is known."
    )
    usable_seconds: int = Field(
        description="How long this reply can stand in for a later request that fails. That must "
        "be for the same user, and for the same session if the run is split by conversation."
    )
    kept_mark: str | None = Field(
        description="It is set if the rollout is kept. When a request fails and no reply can "
        "stand in, give any user the candidate, with this mark."
    )


@api.route(GET_ARM, AboutAnArm, returns=ChosenArm)
def get_arm(request: Request, inputs: AboutAnArm) -> ChosenArm:
    name, asked = rollout_name(inputs.path.name), inputs.query
    chooser = started_chooser()
    if not (state := chooser.state_of(name)):
        return ChosenArm(
            arm="control",
            mark=None,
            cause="stateUnknown",
            split_by=None,
            usable_seconds=0,
            kept_mark=None,
        )
    mark = chooser.mark_for(state, asked.labels, asked.user_id, asked.session_id)
    of_anyone = chooser.mark_for(state, asked.labels)
    return ChosenArm(
        arm="candidate" if gets_candidate(mark) else "control",
        mark=mark.text if mark else None,
        cause="untested" if mark and mark.arm == "untested" else None,
        split_by=state.rollout.split_by if state.rollout else None,
        usable_seconds=int(state.seconds_usable),
        kept_mark=of_anyone.text if of_anyone and gets_candidate(of_anyone) else None,
    )


lambda_handler = api.resolve
