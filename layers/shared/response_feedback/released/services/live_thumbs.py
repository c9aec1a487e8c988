from response_feedback.analysis.load.live import JOINS_AT_ONCE
