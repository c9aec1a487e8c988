"""A handler that checks nothing still answers only callers whom something admitted."""

import pytest
from werkzeug import Request

from response_feedback.dispatch import Api
from response_feedback.errors import SessionNotFound
from response_feedback.jobs import Access, Route
from response_feedback.model import Input
from response_feedback.settings import Settings
from response_feedback_cli.local.events import to_event
from tests.support.client import signed_in

CALLERS = ("forged", "user-1", "admin")


def statuses(route, handler):
    api = Api(Settings.from_environment())
    api.route(route, Input)(handler)

    def status(user):
        request = Request.from_values(route.path, method=route.method, headers=signed_in(user))
        return api.resolve(to_event(request, route, {}), None)["statusCode"]

    return [status(user) for user in CALLERS]


def careless(request, inputs):
    return {"for": "admitted callers only"}


@pytest.mark.parametrize(
    ("path", "expected"), [("/new", [401, 200, 200]), ("/admin/new", [401, 403, 200])]
)
def test_a_host_route_whose_handler_forgets_to_check_is_checked_for_it(host, path, expected):
    assert statuses(Route("GET", path, "new", Access.HOST, ""), careless) == expected


def test_what_such_a_handler_did_not_find_is_also_kept_from_strangers(host):
    def finds_nothing(request, inputs):
        raise SessionNotFound

    route = Route("GET", "/admin/new", "new", Access.HOST, "")
    assert statuses(route, finds_nothing) == [401, 403, 404]


def test_a_write_never_runs_before_its_caller_is_admitted(host):
    writers = []
    route = Route("POST", "/new", "new", Access.HOST, "")
    statuses(route, lambda request, inputs: writers.append(request.user_id))
    assert writers == ["user-1", "admin"]


def test_a_kind_of_access_that_has_no_check_runs_for_nobody(host):
    ran = []
    route = Route("GET", "/new", "new", "a new kind", "")
    assert statuses(route, lambda request, inputs: ran.append(request)) == [500] * 3
    assert ran == []
