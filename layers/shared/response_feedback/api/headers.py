"""The headers that every route shares."""

# On every reply, so that a deployer can see who answered, and on every request to the host,
# so that a request which comes back to us is recognised.
MARKER_HEADER = "x-response-feedback"
REQUEST_ID_HEADER = "x-request-id"
# On a message list: "included", or "missing" if a message without a thumb may still have one.
THUMBS_HEADER = "x-response-feedback-thumbs"
CORS_REPLY_HEADERS = (MARKER_HEADER, REQUEST_ID_HEADER, THUMBS_HEADER, "retry-after")
CLICKED_AT_HEADER = "x-clicked-at"
CORS_REQUEST_HEADERS = ("authorization", "content-type", "x-csrf-token", CLICKED_AT_HEADER)
