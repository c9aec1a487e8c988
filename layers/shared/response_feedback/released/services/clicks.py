from response_feedback.clicks.service import Clicks
