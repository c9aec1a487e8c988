"""GET one session's thumbs, joined to cost, for admins."""

from typing import Any

from response_feedback.api.inputs import OnHostSession
from response_feedback.api.reply import Reply
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import GET_PROFILE
from response_feedback.profile.service import Profiles
from response_feedback.profile.summary import Profile
from response_feedback.settings import Settings
from response_feedback.start_up import collect_garbage_rarely
from response_feedback.table.table import Table

collect_garbage_rarely()
settings = Settings.from_environment()
api = Api(settings)
profiles = Profiles(Table.from_settings(settings), api.sign_in, api.host)


@api.route(GET_PROFILE, OnHostSession, returns=Profile)
def get_profile(request: Request, inputs: OnHostSession) -> Profile | dict[str, Any] | Reply:
    return profiles.for_admin(request, inputs.path.session_id)


lambda_handler = api.resolve
