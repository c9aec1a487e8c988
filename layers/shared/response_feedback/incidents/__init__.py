"""Keep what the watch finds, and tell of each incident as it opens and as it ends."""
