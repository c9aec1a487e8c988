from response_feedback.conversation.messages import (
    LARGEST_PAGE,
    Message,
    MessageList,
    MessageMetadata,
    ModelInfo,
    Paging,
    SessionThumbs,
    list_messages,
)
