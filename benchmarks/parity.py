"""A faster contender means nothing unless both give the same answers."""

import json
import re
from collections.abc import Callable

from benchmarks.rig.functions import Event, Invocation, event
from response_feedback import jobs

_TIMESTAMP = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]+")

Invoke = Callable[[jobs.Route, Event], Invocation]


def assert_same_answers(ours: Invoke, baseline: Invoke, session_id: str) -> None:
    """Each plays a journey that leaves the session as it found it."""

    def journey(invoke: Invoke) -> list[object]:
        def call(route: jobs.Route, **body: object) -> object:
            answer = invoke(route, event(route, session_id, 2, **body))
            return answer.result["statusCode"], json.loads(
                _TIMESTAMP.sub(b"", answer.body()) or "0"
            )

        reads = (jobs.GET_THUMBS, jobs.GET_MESSAGES, jobs.GET_PROFILE)
        return [
            call(jobs.PUT_THUMB, value=1, retryMessageId=4),
            call(jobs.PUT_THUMB, value=-1, reason="wrong"),
            call(jobs.POST_SIGNAL, kind="copy"),
            *map(call, reads),
            call(jobs.DELETE_THUMB),
            call(jobs.GET_PROFILE),
        ]

    for one, other in zip(journey(ours), journey(baseline), strict=True):
        assert one == other, f"The baseline differs:\n{one}\n{other}"
