"""Notice that answers have got worse, name the cause, and notice when it is over."""
