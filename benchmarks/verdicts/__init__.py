"""Seeded simulations of the findings, the decision and the watch, on the real rules.

Each synthetic user's own down rate follows a beta distribution, with a correlation of 0.2 within a
user. A heavy tail of thumbs per user is Pareto with shape 1.2, cut at 500. Weekends are 15 points
harsher, and moving days vary by 2. The rollouts and the watch run the real hash, step and check
with no table, and skip the hours in which plain counts show that nothing could change.
"""
