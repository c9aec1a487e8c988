"""Content-free thumbs on assistant messages, joined to the cost rows of a chat app."""
