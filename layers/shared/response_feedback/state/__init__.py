"""Our own small table, and what an app reads from it."""
