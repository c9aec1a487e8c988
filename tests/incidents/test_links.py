"""An incident says how its own answers can be listed."""

import pytest

from response_feedback.analysis.models import Compared
from response_feedback.analysis.question import Question
from response_feedback.incidents.models import IncidentFields, Slice
from response_feedback.incidents.wording import shown
from tests.support.answers import NOW, asked

TOOLS = Slice(measure="toolErrors")
FIGURES = dict.fromkeys(("recent", "usual"), Compared(n=100, users=50, down_rate=0.2))


@pytest.mark.parametrize(
    ("fields", "measure", "words"),
    [
        ({}, None, None),
        ({"series": TOOLS, "cause": TOOLS}, "toolErrors", "had a tool error"),
        ({"counts": "stopped"}, "stopped", "were stopped"),
        ({"counts": "regenerated"}, "regenerated", None),
    ],
)
def test_it_has_words_only_for_a_measure_that_the_list_can_pick_by(fields, measure, words):
    stored = IncidentFields(kind="drop", start=NOW, opened_at=NOW, **FIGURES | fields)
    incident = shown(stored, asked(Question))
    assert (incident.measure, incident.measure_words) == (measure, words)
