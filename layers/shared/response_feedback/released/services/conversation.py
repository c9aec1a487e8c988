from response_feedback.conversation.service import HOST_SECONDS, THUMBS_SECONDS, Conversation
