"""Reduce providers' responses and frameworks' results to counts and codes."""
