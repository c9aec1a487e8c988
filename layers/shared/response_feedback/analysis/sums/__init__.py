"""SQL over the relation. Each query gives a few numbers for an arm, a pair or a day."""
