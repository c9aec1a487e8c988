"""The example lets its users pick a model, and its trial must still compare two different ones."""

import os
import runpy
import uuid
from unittest import mock

from response_feedback.recording.writing.shutdown import drain
from tests.support.project import ROOT
from tests.support.rollouts import NAME


def test_someone_who_picks_the_candidate_is_on_neither_side(table, rollout):
    rollout("start", "--stages", "50%")
    os.environ.update(JWT_ISSUER="http://127.0.0.1", JWT_AUDIENCE="chat")
    with (
        mock.patch("anthropic.Anthropic"),
        mock.patch("jwt.PyJWKClient"),
        mock.patch("jwt.decode", lambda token, *_, **__: {"sub": token}),
    ):
        chat = runpy.run_path(str(ROOT / "examples/own-app/chat.py"))
        for model in chat["MODELS"]:
            sent = {"json": {"model": model, "text": "Hello"}, "headers": {"Authorization": model}}
            reply = chat["app"].test_client().post(f"/chats/{uuid.uuid4()}/messages", **sent)
            assert reply.status_code == 200
    drain()
    is_in_the_trial = {row["userId"]: NAME in str(row) for row in table.rows("C#")}
    assert is_in_the_trial == {chat["LARGE"]: True, chat["SMALL"]: False}
