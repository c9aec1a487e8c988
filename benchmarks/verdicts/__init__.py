"""Seeded simulations of the findings, the decision and the watch, on the real rules.

Each synthetic user's own down rate follows a beta distribution, with a correlation of 0.2 within a
user. A heavy tail of thumbs per user is Pareto with shape 1.2, cut at 500. Weekends are 15 points
harsher, and moving days vary by 2.

The product's own functions make every judgement (judging.py), on sums that numpy makes in place of
SQL (oracle/). Two screens pass over the steps and hours in which nothing is near a threshold. The
tests in tests/benchmarks/ hold the oracle to the SQL, and the screens to runs that skip nothing.
"""
