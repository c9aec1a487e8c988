"""Intervals and verdicts, as plain functions of sums. See docs/statistics.md."""
