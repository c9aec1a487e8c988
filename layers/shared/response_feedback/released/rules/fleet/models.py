from response_feedback.analysis.models import Difference, Filters, Rate, Window
from response_feedback.analysis.report.models import (
    Arm,
    Coverage,
    Day,
    FleetReport,
    Reasons,
    Totals,
)
