from response_feedback.thumbs.drift import Ledger, ThumbInTable

Held = ThumbInTable
