from response_feedback.profile.summary import (
    DataCoverage,
    Implicit,
    Profile,
    SessionFeedback,
    SessionSummary,
    UpDown,
    overlay_profile,
    own_profile,
    session_feedback,
)
