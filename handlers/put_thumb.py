"""PUT a thumb on a message."""

from response_feedback.start_up import without_collecting_garbage

with without_collecting_garbage():
    from response_feedback.api.inputs import ThumbOnMessage
    from response_feedback.api.request import Request
    from response_feedback.clicks.service import Clicks
    from response_feedback.dispatch import Api
    from response_feedback.jobs import PUT_THUMB
    from response_feedback.settings import Settings
    from response_feedback.table.table import Table
    from response_feedback.thumbs.thumb import Thumb

    settings = Settings.from_environment()
    api = Api(settings)
    clicks = Clicks(Table.from_settings(settings), counters_on=settings.cost_diagnostics_enabled)


@api.route(PUT_THUMB, ThumbOnMessage, returns=Thumb)
def put_thumb(request: Request, inputs: ThumbOnMessage) -> Thumb:
    return clicks.record(inputs.path.of(request.user_id), inputs.body, request.clicked_at)


lambda_handler = api.resolve
