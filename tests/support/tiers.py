"""Which tests are slow, and which must share a process. Both follow from a test's fixtures."""

import pytest

# What is built once in each process that needs it, longest first.
SHARED = {
    "cloud": "deploys",
    "own_app": "deploys",
    "repository": "installs",
    "synth": "templates",
    "releases": "releases",
}


def sort_and_mark(items):
    for item in items:
        if _is_slow(item):
            item.add_marker(pytest.mark.slow)
        item.add_marker(pytest.mark.xdist_group(_shared_by(item) or item.path.stem))
    # Started last, a long group would leave the other processes idle.
    order = [*SHARED.values(), None]
    items.sort(key=lambda item: order.index(_shared_by(item)))


def _shared_by(item):
    return next((group for name, group in SHARED.items() if name in item.fixturenames), None)


def _is_slow(item):
    return "emulator" in item.fixturenames or _shared_by(item) or "simulat" in item.nodeid.lower()
