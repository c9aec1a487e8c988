from response_feedback.analysis.question import DEFAULT_DAYS, MOST_DAYS, Question, Span
