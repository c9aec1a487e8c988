"""The demo's stand-in host, with answers that a test can replace."""

from types import SimpleNamespace

from flask import request

from response_feedback_cli.demo.conversations import Conversations
from response_feedback_cli.demo.stand_in_host import stand_in_host
from tests.support.client import without_url_building

SESSION = "/auth/session"
PERMISSIONS = "/users/me/permissions"
MESSAGES = "/sessions/s1/messages"
PROFILE = "/admin/costs/sessions/s1/profile"


class ScriptedHost:
    def __init__(self, table):
        self.conversations = Conversations(table)
        with without_url_building():
            self.app = stand_in_host(self.conversations)
        self.app.before_request(self._intercept)
        self.answers = {}  # Path to what a Flask view returns, or to a function that returns it.
        self.seen = []

    def asked(self, path):
        return [call for call in self.seen if call.path == path]

    def _intercept(self):
        headers = {name.lower(): value for name, value in request.headers}
        self.seen.append(
            SimpleNamespace(path=request.path, args=dict(request.args), headers=headers)
        )
        answer = self.answers.get(request.path)
        return answer() if callable(answer) else answer
