"""Where a run stands, in words for someone who knows no statistics."""
