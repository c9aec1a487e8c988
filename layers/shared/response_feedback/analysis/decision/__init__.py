"""Keep a rollout, roll it back, or wait."""
