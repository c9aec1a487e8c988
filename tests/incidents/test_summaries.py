"""An incident's headline, plain line and advice are true for each kind and state."""

from datetime import timedelta

import pytest

from response_feedback.analysis.models import Compared
from response_feedback.incidents.models import IncidentFields, KeptRollout, Slice, Took
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.wording import shown
from tests.support.answers import NOW, asked

VERSION, AGENT = Slice(dimension="appVersion", arm="2.6"), Slice(dimension="agent", arm="a")
TOOLS = Slice(measure="toolErrors")
BY_VERSION = {"series": VERSION, "cause": VERSION, "is_new": True}
SILENCE = {"kind": "silence", "recent": None, "usual": None, "usual_thumbs": 60}
FRESH = Compared(n=300, users=90, down_rate=0.22)


def incident(state="open", **fields):
    usual = {
        "kind": "drop",
        "start": NOW - timedelta(days=1),
        "opened_at": NOW,
        "ended_at": None if state == "open" else NOW,
        "recent": Compared(n=157, users=50, down_rate=0.58),
        "usual": Compared(n=1972, users=400, down_rate=0.23),
    }
    return shown(IncidentFields(state=state, **usual | fields), asked(WatchQuestion))


def kept(*, others_too):
    return [KeptRollout(name="cheap", share=0.9, others_too=others_too)]


@pytest.mark.parametrize(
    ("fields", "headline", "summary", "advice"),
    [
        ({}, "worse overall", "58% of 157 thumbs were down, against 23% of 1,972", "Look for what"),
        (BY_VERSION, 'the new app version "2.6"', "is that app version.", "Fix app version"),
        ({"series": AGENT, "cause": AGENT}, 'agent "a"', "is that agent.", "Find what changed"),
        ({"series": AGENT, "alike": [VERSION]}, 'agent "a"', "2 likely causes", '"a" or app ver'),
        ({"series": TOOLS, "cause": TOOLS}, "a tool had an error", "Tool errors", "Fix the tools"),
        ({"kind": "decline"}, "slowly getting worse", "No one cause", "Look for what"),
        ({"kind": "mix", "grew": AGENT}, "overall", "No part got worse", 'Improve agent "a"'),
        (SILENCE, "Thumbs have stopped", "earlier weeks had 60.", "the thumb buttons"),
        ({"counts": "failed"}, "More answers failed", "58% of 157 answers failed", "outage"),
        ({"counts": "unclosed"}, "unclosed", "answers were left unclosed", "the app's logs"),
        (
            {"counts": "duration", "took": Took(recent_ms=12000, usual_ms=4000)},
            "Answers got slower",
            "157 answers took 12.0 s on average, against 4.0 s for 1,972",
            "outage",
        ),
        ({"counts": "score:helpful"}, "score fell", "scored 42% on helpful, against 77%", "judge"),
        ({"kept_rollouts": kept(others_too=False)}, "overall", "58%", 'rolling back "cheap"'),
        ({"kept_rollouts": kept(others_too=True)}, "overall", "58%", "Look for what"),
        ({"state": "closed"}, "overall", "closed it, which is no recovery", "is acceptable"),
        ({"state": "noData"}, "overall", "too little came to judge", "never seen to recover"),
        ({"state": "recovered", "fresh": FRESH}, "overall", "normal: 22% of 300", "Nothing needs"),
        (
            BY_VERSION | {"state": "recovered", "fresh": FRESH, "was_withdrawn": True},
            '"2.6"',
            "withdrawn, and answers are normal again: 22% of 300 thumbs were down.",
            "Nothing needs",
        ),
        (SILENCE | {"state": "recovered", "fresh": FRESH}, "Thumbs stopped", "again", "Nothing"),
    ],
)
def test_it_says_what_happened_why_and_what_to_do(fields, headline, summary, advice):
    found = incident(**fields)
    assert headline in found.headline
    assert summary in found.summary
    assert advice in found.advice
    assert len(found.summary) <= 140
