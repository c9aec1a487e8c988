"""One session's thumbs and costs, for an admin."""
