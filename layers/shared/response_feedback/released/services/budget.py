from response_feedback.analysis.load.budget import IN_A_REQUEST, UNLIMITED, Budget
