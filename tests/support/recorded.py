"""An app that answers through the real recorder."""

from contextlib import suppress
from itertools import count

from response_feedback.recorder import Recorder
from tests.support.answers import share
from tests.support.responses import SONNET, anthropic

_users = count()


def record_answers(table, n, *, model=SONNET, failing=0):
    """Each is for a new user, and the failures are evenly spaced. Returns the others' ids."""
    recorder, answered = Recorder(table.resource.name, strict=True), []
    for has_failed in map(share(failing), range(n)):
        user = f"asker-{next(_users)}"
        ids = {"user_id": user, "session_id": f"of-{user}", "message_id": 1}
        with suppress(ConnectionError), recorder.answer(**ids, model_id=model) as answer:
            if has_failed:
                raise ConnectionError
            answer.add(anthropic(model))
            answered.append({"user": user, "session": ids["session_id"], "message": 1})
    return answered
