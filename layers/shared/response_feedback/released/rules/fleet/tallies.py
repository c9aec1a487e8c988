from response_feedback.analysis.tallies import Vote
