from response_feedback.table.pacing import (
    CALLS_PER_SECOND,
    FIRST_BACKOFF,
    LONGEST_PAUSE,
    SHORTEST_PAUSE,
    P,
    Pacer,
    T,
)
