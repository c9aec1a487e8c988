from response_feedback.model import Input, Output, is_none
