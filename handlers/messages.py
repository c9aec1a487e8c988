"""GET a user's own thumbs: on the host's messages, or by themselves."""

from response_feedback.start_up import without_collecting_garbage

with without_collecting_garbage():
    from response_feedback.api.inputs import OnHostSession, OnSession
    from response_feedback.api.reply import Reply
    from response_feedback.api.request import Request
    from response_feedback.conversation.messages import MessageList, Paging, SessionThumbs
    from response_feedback.conversation.service import Conversation
    from response_feedback.dispatch import Api
    from response_feedback.jobs import GET_MESSAGES, GET_THUMBS
    from response_feedback.settings import Settings
    from response_feedback.table.table import Table

    settings = Settings.from_environment()
    api = Api(settings)
    conversation = Conversation(
        Table.from_settings(settings), api.sign_in, feedback_on=settings.response_feedback_enabled
    )


class PageOfSession(OnHostSession):
    query: Paging


@api.route(GET_MESSAGES, PageOfSession, returns=MessageList)
def get_messages(request: Request, inputs: PageOfSession) -> Reply | MessageList:
    if api.host:
        return conversation.from_host(api.host, request, inputs.path.session_id, inputs.query)
    return conversation.from_table(request, inputs.path.session_id, inputs.query)


@api.route(GET_THUMBS, OnSession, returns=SessionThumbs)
def get_thumbs(request: Request, inputs: OnSession) -> SessionThumbs:
    thumbs = conversation.owned_thumbs(
        request.user_id, inputs.path.session_id, may_regenerate=not api.host
    )
    return SessionThumbs(feedback=thumbs)


lambda_handler = api.resolve
