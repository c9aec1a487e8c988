"""Calls the real handlers through the local gateway, which builds payload v2 events."""

import os
from unittest import mock

from werkzeug.routing import Rule

from response_feedback.jobs import GET_DECISION
from response_feedback_cli.local.gateway import gateway
from tests.support.rows import ago


def signed_in(user):
    return {"cookie": f"theme=dark; __Host-bff_session={user}", "x-csrf-token": f"csrf-{user}"}


def a_rollout():
    return {"dimension": "model", "control": "a", "candidate": "b", "from": f"{ago(days=9):%F}"}


def path_of(route, session="s1"):
    ids = {"sessionId": session, "messageId": 3, "agentId": "research"}
    return route.path.format(**ids, name="trial", action="roll-back", id=1)


def assert_each_is_refused(ask, bad_questions, wire):
    """With its cause, before anything is read, and with no echo of what was typed."""
    for query, cause in bad_questions:
        reply = ask(**query)
        assert (reply.status_code, wire.calls) == (422, []), query
        assert cause in reply.json["detail"], query
        assert "PRIVATE" not in reply.text, query


def without_url_building():
    """Flask compiles two functions for each route that only `url_for` calls, and that is slow."""
    return mock.patch.object(Rule, "_compile_builder", return_value=lambda: None)


class Client:
    def __init__(self, **environment):
        with mock.patch.dict(os.environ, environment), without_url_building():
            self.app = gateway()

    def call(self, method, path, *, user="user-1", headers=None, **options):
        sent = (signed_in(user) if user else {}) | (headers or {})
        client = self.app.test_client(use_cookies=False)
        return client.open(path, method=method, headers=sent, **options)

    def put(self, value=1, *, message=3, session="s1", user="user-1", headers=None, **body):
        path = f"/sessions/{session}/messages/{message}/feedback"
        return self.call("PUT", path, user=user, headers=headers, json={"value": value, **body})

    def delete(self, *, message=3, session="s1", **options):
        return self.call("DELETE", f"/sessions/{session}/messages/{message}/feedback", **options)

    def signal(self, kind="copy", *, message=3, session="s1", **options):
        path = f"/sessions/{session}/messages/{message}/signals"
        return self.call("POST", path, json={"kind": kind}, **options)

    def thumbs(self, *, session="s1", **options):
        return self.call("GET", f"/sessions/{session}/feedback", **options)

    def messages(self, *, session="s1", **options):
        return self.call("GET", f"/sessions/{session}/messages", **options)

    def profile(self, *, session="s1", user="admin", **options):
        return self.call("GET", f"/admin/costs/sessions/{session}/profile", user=user, **options)

    def fleet(self, *, user="admin", **query):
        return self.call("GET", "/admin/feedback/fleet", user=user, query_string=query)

    def decision(self, *, user="admin", **query):
        return self.call(
            "GET", "/admin/feedback/decision", user=user, query_string=a_rollout() | query
        )

    def answers(self, *, user="admin", **query):
        return self.call("GET", "/admin/feedback/thumbs", user=user, query_string=query)

    def watch(self, *, user="admin"):
        return self.call("GET", "/admin/feedback/watch", user=user)

    def console(self, *, user="admin", **options):
        return self.call("GET", "/admin/feedback/console", user=user, **options)

    def agent(self, agent="research", **options):
        """The stand-in host says that user-1 wrote this one."""
        return self.call("GET", f"/feedback/agents/{agent}", **options)

    def route(self, route, *, session="s1", **options):
        """A valid request for any route of the table."""
        if route is GET_DECISION:
            return self.call("GET", route.path, query_string=a_rollout(), **options)
        body = {"PUT": {"value": 1}, "POST": {"kind": "copy"}}.get(route.method)
        if route.function == "rollouts":
            body = {} if route.method == "POST" else None
        return self.call(route.method, path_of(route, session), json=body, **options)
