from functools import partial

import pytest

from response_feedback.recorder import Recorder

MESSAGE = {"user_id": "user-1", "session_id": "s1", "message_id": 3}


@pytest.fixture
def recorder(table):
    """As in production, it raises nothing."""
    return Recorder(table.resource.name)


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
