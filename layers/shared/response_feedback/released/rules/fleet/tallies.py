from .arms import Vote
