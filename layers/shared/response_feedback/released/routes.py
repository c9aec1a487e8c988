from response_feedback.api.headers import CORS_REQUEST_HEADERS, MARKER_HEADER, REQUEST_ID_HEADER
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
