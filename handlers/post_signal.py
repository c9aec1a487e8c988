"""POST an implicit signal: the user copied or continued an answer."""

from response_feedback.start_up import without_collecting_garbage

with without_collecting_garbage():
    from response_feedback.api.inputs import SignalOnMessage
    from response_feedback.api.request import Request
    from response_feedback.clicks.service import Clicks
    from response_feedback.dispatch import Api
    from response_feedback.jobs import POST_SIGNAL
    from response_feedback.settings import Settings
    from response_feedback.table.table import Table
    from response_feedback.thumbs.thumb import StoredSignal

    settings = Settings.from_environment()
    api = Api(settings)
    clicks = Clicks(Table.from_settings(settings), counters_on=settings.cost_diagnostics_enabled)


@api.route(POST_SIGNAL, SignalOnMessage)
def post_signal(request: Request, inputs: SignalOnMessage) -> None:
    clicks.signal(StoredSignal(inputs.path.of(request.user_id), inputs.body.kind))


lambda_handler = api.resolve
