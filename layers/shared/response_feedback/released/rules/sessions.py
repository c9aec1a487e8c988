from response_feedback.thumbs.sessions import Session, Status
