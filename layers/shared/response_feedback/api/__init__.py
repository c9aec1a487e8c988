"""Payload v2 events in, replies out: validation and errors for every route."""
