"""Sockets that hang, against a deadline that is cut to a fraction of a second."""

import json
import socket
import threading
from datetime import timedelta

import pytest
from flask import request

from response_feedback.analysis.engine import TookTooLong, new_engine
from response_feedback.analysis.fleet import Budget, Fleet
from response_feedback.analysis.question import Question
from response_feedback.deadline import deadline
from response_feedback.jobs import ROUTES
from response_feedback.settings import Settings
from response_feedback.table.client import FOR_PAGES, shared_client
from response_feedback.table.table import Table
from tests.support.host import MESSAGES, PROFILE
from tests.support.rows import ago
from tests.support.wire import ALWAYS, answer

PATIENCE = 60
SECONDS = 0.5


@pytest.fixture(autouse=True)
def _short_deadline(monkeypatch):
    ends = timedelta(seconds=SECONDS)
    monkeypatch.setattr("response_feedback.dispatch.CALLS_END_AFTER", ends)
    yield
    shared_client.cache_clear()  # The timeouts have used up its retry quota.


@pytest.fixture
def over():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def hangs():
    """A fault that sends the call to a socket which never answers."""
    with socket.create_server(("127.0.0.1", 0), backlog=64) as silent:

        def fault(call):
            call.request.url = f"http://127.0.0.1:{silent.getsockname()[1]}/"

        yield fault


@pytest.mark.parametrize(
    "route", [one for one in ROUTES if one.table_calls], ids=lambda one: one.key
)
def test_no_table_call_gets_more_time_than_is_left(api, session, wire, hangs, route):
    wire.inject(hangs, times=ALWAYS)

    reply = api.route(route, user="admin")

    assert reply.status_code == (200 if route.path.endswith("/messages") else 503)
    assert max(call.request.context["read_timeout"] for call in wire.calls) < SECONDS
    assert len(wire.calls) == len({json.dumps(call.parameters) for call in wire.calls})


@pytest.mark.parametrize("path", [MESSAGES, PROFILE])
def test_a_host_that_trickles_bytes_is_cut_off(api, host, session, over, path):
    finished = threading.Event()

    def trickle():
        for _ in range(PATIENCE * 20):
            if over.wait(0.05):
                return
            yield " "
        finished.set()

    host.answers[path] = trickle
    assert api.call("GET", path, user="admin").status_code == 503
    assert not finished.is_set()


def test_a_connection_dropped_late_does_not_start_the_wait_again(api, host, over):
    def drop_and_then_hang():
        if len(host.asked(MESSAGES)) > 1:
            return {"messages": [], "late": over.wait(SECONDS * 0.8)}
        over.wait(SECONDS * 0.6)
        request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return {}

    host.answers[MESSAGES] = drop_and_then_hang
    assert api.messages().status_code == 503


def report_by(seconds):
    table = Table.from_settings(Settings.from_environment(), FOR_PAGES)
    fleet = Fleet(table, minimum_n=1, budget=Budget(seconds, seconds, reading_answers=seconds))
    return fleet.report(Question.model_validate({})).coverage


def test_a_report_whose_cost_queries_hang_goes_without_them(table, wire, hangs):
    table.add_thumb()
    wire.inject(hangs, "Query", "C#", times=ALWAYS)

    coverage = report_by(2)

    assert (coverage.thumbs, coverage.sessions_omitted) == (1, 1)
    assert all(call.request.context["read_timeout"] < 2 for call in wire.calls)


def test_a_report_whose_next_page_hangs_gives_what_it_has(table, wire, hangs):
    *_, oldest = (table.add_thumb(days, at=ago(days=days)) for days in (2, 4, 6, 8))

    def hangs_after_the_oldest(call):
        if "ExclusiveStartKey" in call.parameters:
            return hangs(call)
        page = json.loads(call.send().content)
        more = {"LastEvaluatedKey": {"PK": {"S": "more"}}} if oldest["SK"] in str(page) else {}
        return answer(200, page | more)

    wire.inject(hangs_after_the_oldest, times=ALWAYS)

    coverage = report_by(2)

    assert (coverage.thumbs, coverage.complete_after[:10]) == (2, str(ago(days=6).date()))


def test_a_query_that_outlasts_its_deadline_is_stopped_and_spares_the_next():
    with new_engine() as engine:
        with deadline(0.1), pytest.raises(TookTooLong):
            engine.rows("SELECT count(*) FROM range(3_000_000_000) WHERE range % 7 = 3")
        assert engine.rows("SELECT 1") == [(1,)]
