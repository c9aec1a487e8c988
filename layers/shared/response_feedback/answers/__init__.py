"""What an answer is: model calls, joined into turns, and their facts. Pure rules."""
