from functools import partial
from operator import attrgetter

import pytest

from response_feedback.recorder import Recorder
from response_feedback.recording.writing.shutdown import drain
from response_feedback.table.costs import Costs
from tests.support.snapshot_folder import FEW_SEGMENTS
from tests.support.snapshots import our_table

MESSAGE = {"user_id": "user-1", "session_id": "s1", "message_id": 3}


@pytest.fixture(autouse=True)
def _few_segments(monkeypatch):
    """For the tests that run the snapshot command themselves."""
    monkeypatch.setattr("response_feedback.snapshot.sweep.SEGMENTS", FEW_SEGMENTS)


@pytest.fixture
def recorder(table, wire):
    """As in production, it raises nothing."""
    made = Recorder(table.resource.name)
    wire.reset()  # It has read the rollouts.
    return made


@pytest.fixture
def block(recorder):
    return partial(recorder.answer, **MESSAGE)


@pytest.fixture
def facts(token_api):
    """Rates message 3, and gives those facts of it that an admin then sees."""

    def rate_and_list(*names):
        assert token_api.put().status_code == 200
        (thumb,) = token_api.answers().json["thumbs"]
        found = tuple(thumb[name] for name in names)
        return found if len(names) > 1 else found[0]

    return rate_and_list


@pytest.fixture
def warnings(caplog):
    return lambda: [
        record.getMessage()
        for record in caplog.records
        if record.name == "response_feedback.recorder"
    ]


@pytest.fixture
def recorded(table):
    """Reads those facts of a session's only answer. It is quicker than `facts`."""

    def read(*names, session=MESSAGE["session_id"]):
        drain()
        (answer,) = Costs(our_table()).session_turns(session).answers
        assert "PRIVATE" not in str(table.rows())
        return attrgetter(*names)(answer.turn)

    return read
