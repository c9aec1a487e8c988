from response_feedback.analysis.calendar import Span
from response_feedback.analysis.question import DEFAULT_DAYS, MOST_DAYS, Question
