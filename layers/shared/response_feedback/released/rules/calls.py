from response_feedback.answers.calls import Call
