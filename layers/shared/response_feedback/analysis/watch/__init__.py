"""Notice that answers have got worse, and say so once."""
