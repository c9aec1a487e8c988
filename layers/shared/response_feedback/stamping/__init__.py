"""Copy each thumb's turn facts onto it, so that a report need not read cost rows."""
