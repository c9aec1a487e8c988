from response_feedback.analysis.dimensions import (
    DIMENSIONS,
    ArmOf,
    Dimension,
    RatedAnswer,
    dimensions,
)
