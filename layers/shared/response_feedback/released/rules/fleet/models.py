from response_feedback.analysis.models import Difference
from response_feedback.analysis.report.models import (
    Arm,
    Coverage,
    Day,
    Filters,
    FleetReport,
    Rate,
    Reasons,
    Totals,
    Window,
)
