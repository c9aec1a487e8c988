from response_feedback.analysis.models import Difference
