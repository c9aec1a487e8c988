"""Which tests are slow, and which must share a process. Both follow from what a test uses."""

import pytest

# What is built once in each process that needs it, longest first.
SHARED = {
    "cloud": "deploys",
    "own_app": "deploys",
    "demo": "demo",
    "repository": "installs",
    "synth": "templates",
}
# From tests/support/. Each runs a whole analysis, on hundreds or thousands of thumbs.
WHOLE_ANALYSES = {
    *("report_on", "finding_on", "findings_on", "guardrails_on", "verdicts_on"),
    *("decision_on", "decided_on", "watch_on", "check_on", "outlook"),
}


def sort_and_mark(items):
    for item in items:
        if _is_slow(item):
            item.add_marker(pytest.mark.slow)
        item.add_marker(pytest.mark.xdist_group(_shared_by(item) or _group_of_its_file(item)))
    # Started last, a long group would leave the other processes idle.
    order = [*SHARED.values(), None]
    items.sort(key=lambda item: (order.index(_shared_by(item)), not _is_slow(item)))


def _shared_by(item):
    return next((group for name, group in SHARED.items() if name in item.fixturenames), None)


def _group_of_its_file(item):
    """The files that go through the STATES of standings.py share its cached checks."""
    return "standings" if "STATES" in vars(item.module) else item.path.stem


def _is_slow(item):
    analyses = WHOLE_ANALYSES & vars(item.module).keys()
    return "emulator" in item.fixturenames or _shared_by(item) or analyses
