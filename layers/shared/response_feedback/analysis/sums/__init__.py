"""SQL over the loaded relation. Each query returns a few numbers for an arm, a day or a pair."""
