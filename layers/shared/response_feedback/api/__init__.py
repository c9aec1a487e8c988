"""Payload v2 events in, replies out: validation and errors for every route."""

__path__.append(f"{__path__[0].removesuffix('api')}released/api")  # For `api.dispatch`.
