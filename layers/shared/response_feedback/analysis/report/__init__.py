"""The fleet report: every thumb in a window, set beside what its answer cost."""
