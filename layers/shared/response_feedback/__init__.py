"""Content-free thumbs on assistant messages, joined to the cost rows of a chat app."""

__path__.append(f"{__path__[0]}/released")  # Where import paths that have moved are still found.
