"""Seeded simulations of the findings, the decision and the watch, on the real rules."""
