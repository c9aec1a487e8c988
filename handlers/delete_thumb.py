"""DELETE a thumb from a message."""

from response_feedback.start_up import without_collecting_garbage

with without_collecting_garbage():
    from response_feedback.api.inputs import OnMessage
    from response_feedback.api.request import Request
    from response_feedback.clicks.service import Clicks
    from response_feedback.dispatch import Api
    from response_feedback.jobs import DELETE_THUMB
    from response_feedback.settings import Settings
    from response_feedback.table.table import Table

    settings = Settings.from_environment()
    api = Api(settings)
    clicks = Clicks(Table.from_settings(settings), counters_on=settings.cost_diagnostics_enabled)


@api.route(DELETE_THUMB, OnMessage)
def delete_thumb(request: Request, inputs: OnMessage) -> None:
    message = inputs.path.of(request.user_id)
    clicks.withdraw(message, request.clicked_at, may_regenerate=not api.host)


lambda_handler = api.resolve
