"""Rollouts that run themselves: state and a schedule, on top of the decision."""
