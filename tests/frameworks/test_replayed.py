"""The spans of real frameworks, which `make test-frameworks` captured, give the same rows."""

import pytest

from tests.frameworks.captured import replay
from tests.frameworks.cases import CASES, FRAMEWORKS
from tests.frameworks.stored import assert_stored, ids


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_spans_give_the_dollars_the_ending_and_the_errors(
    framework, recorder, tracer_provider, table, caplog, subtests
):
    for message, (name, case) in enumerate(CASES.items()):
        if framework in case.frameworks:
            with recorder.answer(**ids(message)):
                replay(framework, name, tracer_provider)
            # LangChain's spans hide a handled tool error. Only LangChain itself can tell us of it.
            hidden = {"tool_errors": None} if framework == "langchain" else {}
            with subtests.test(name):
                assert_stored(table, message, **case.expected | hidden)
    assert "PRIVATE" not in caplog.text


def test_an_admin_sees_what_the_spans_said(recorder, tracer_provider, token_api):
    with recorder.answer(**ids(3)):
        replay("strands", "handled tool error", tracer_provider)
    assert token_api.put().status_code == 200
    (thumb,) = token_api.answers().json["thumbs"]
    assert (thumb["costUsd"], thumb["ending"], thumb["toolErrors"]) == (0.0112, "complete", 1)
