"""Each of these runs in a process of its own, on today's code or on the release's."""
