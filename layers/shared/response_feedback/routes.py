"""The headers that every route shares. The routes are declared in `jobs`, and also import here."""

from response_feedback.jobs import (
    DELETE_THUMB,
    GET_FLEET,
    GET_MESSAGES,
    GET_PROFILE,
    GET_THUMBS,
    POST_SIGNAL,
    PUT_THUMB,
    ROUTES,
    Access,
    Route,
)

__all__ = [
    "CORS_REPLY_HEADERS",
    "CORS_REQUEST_HEADERS",
    "DELETE_THUMB",
    "GET_FLEET",
    "GET_MESSAGES",
    "GET_PROFILE",
    "GET_THUMBS",
    "MARKER_HEADER",
    "POST_SIGNAL",
    "PUT_THUMB",
    "REQUEST_ID_HEADER",
    "ROUTES",
    "THUMBS_HEADER",
    "Access",
    "Route",
]

# On every reply, so that a deployer can see who answered, and on every request to the host,
# so that a request which comes back to us is recognised.
MARKER_HEADER = "x-response-feedback"
REQUEST_ID_HEADER = "x-request-id"
# On a message list: "included", or "missing" if a message without a thumb may still have one.
THUMBS_HEADER = "x-response-feedback-thumbs"
CORS_REPLY_HEADERS = (MARKER_HEADER, REQUEST_ID_HEADER, THUMBS_HEADER, "retry-after")
CORS_REQUEST_HEADERS = ("authorization", "content-type", "x-csrf-token")
