"""Every expected failure, with its status. A detail never repeats what the caller sent."""


class FeedbackError(Exception):
    status = 500
    detail = "Something went wrong on our side."

    def __init__(self, detail: str | None = None) -> None:
        self.detail = detail or self.detail
        super().__init__(self.detail)


class NotSignedIn(FeedbackError):
    status = 401
    detail = "No active session."


class Forbidden(FeedbackError):
    status = 403
    detail = "Access denied."


class BadCsrfToken(Forbidden):
    detail = "CSRF token missing or invalid."


class SwitchedOff(FeedbackError):
    status = 404
    # Clients hide every thumb on this exact text, so nothing else may use it.
    detail = "Not found"


class SessionNotFound(FeedbackError):
    status = 404
    detail = "Session not found."


class RolloutNotFound(FeedbackError):
    status = 404
    detail = "No rollout has that name."


class IncidentNotFound(FeedbackError):
    status = 404
    detail = "No incident has that number."


class NoSuchRoute(FeedbackError):
    status = 404
    detail = "This function serves no such route."


class Conflict(FeedbackError):
    status = 409


class LaterClick(Conflict):
    detail = "A later click on this message is already stored."


class BodyTooLarge(FeedbackError):
    status = 413
    detail = "The request body is over 4 KB."


class ReplyTooLarge(FeedbackError):
    status = 413
    detail = "The reply is over Lambda's 6 MB limit. Ask for less."


class OurOwnRequest(FeedbackError):
    # Not a 5xx, or anyone could raise the alarm by sending our header.
    status = 421
    detail = "This request came from this service."


class InvalidInput(FeedbackError):
    status = 422


class TooManyThumbs(InvalidInput):
    detail = "messageId: this session already holds far more thumbs than it has answers"


class TooManyScores(InvalidInput):
    detail = "name: this answer already has 20 scores with other names"


class Unavailable(FeedbackError):
    """An outage or a misconfiguration, which must never look like a 401 or a 404."""

    status = 503


class TableUnavailable(Unavailable):
    pass


class TableRefused(TableUnavailable):
    """Asking again would not help, as when the role lacks a permission."""


class TableRejected(TableRefused):
    """The table is well, but this call does not suit the row as it is."""


class TableThrottled(TableUnavailable):
    detail = "The table is throttling requests."


class StateUnreadable(Unavailable):
    pass


class TopicUnavailable(Unavailable):
    pass


class HostUnavailable(Unavailable):
    pass


class HostReplyTooLarge(HostUnavailable):
    detail = "The host's answer is too large to read."


class RequestLoop(Unavailable):
    detail = "HOST_API_URL leads back to this service. Point it at a path that reaches the host."


class SnapshotUnavailable(Unavailable):
    pass


class SnapshotDamaged(SnapshotUnavailable):
    pass


class SnapshotMissing(SnapshotUnavailable):
    detail = "No snapshot has been made there yet."


class SnapshotPartial(SnapshotUnavailable):
    pass
