from response_feedback.stamping.service import (
    LOOKS_BACK,
    NO_COST_ROW_AFTER,
    RECHECKED_FOR,
    SETTLED_AFTER,
    Stamper,
)
