from response_feedback.analysis.fleet import Fleet
from response_feedback.analysis.load.budget import IN_A_REQUEST, UNLIMITED, Budget
from response_feedback.analysis.load.live import JOINS_AT_ONCE
