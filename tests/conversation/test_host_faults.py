import socket
import threading

from flask import request

from response_feedback.jobs import ROUTES
from response_feedback_cli.local.server import serving
from tests.support.client import Client
from tests.support.host import MESSAGES, PERMISSIONS, PROFILE, SESSION


def statuses(api):
    return {api.route(route, user="admin").status_code for route in ROUTES}


def everywhere(answer):
    return dict.fromkeys([SESSION, PERMISSIONS, MESSAGES, PROFILE], answer)


def test_html_never_passes_for_the_hosts_word(api, host, subtests):
    for status in [200, 401, 403, 404]:
        with subtests.test(f"{status!r:.60}"):
            host.answers = everywhere(("<html>a proxy's page</html>", status))
            assert statuses(api) == {503}


def test_an_identity_lookup_that_names_nobody_is_an_outage(api, host, subtests):
    for answer in [({"detail": "x"}, 404), ({"detail": "x"}, 429), {}, {"user_id": 7}]:
        with subtests.test(f"{answer!r:.60}"):
            host.answers[SESSION] = answer
            assert api.put().status_code == 503


def test_a_redirect_is_never_followed(api, host):
    host.answers = everywhere(({}, 302, {"location": f"{host.url}/elsewhere"}))
    assert statuses(api) == {503}
    assert host.asked("/elsewhere") == []


def test_a_host_that_is_down_is_503(table):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        api = Client(HOST_API_URL=f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        assert statuses(api) == {503}


def test_a_slow_host_is_503_and_is_not_asked_twice(api, host, monkeypatch):
    for setting in (
        "identity.host_sign_in.LOOKUP_SECONDS",
        "conversation.service.HOST_SECONDS",
        "profile.service.HOST_SECONDS",
    ):
        monkeypatch.setattr(f"response_feedback.{setting}", 0.2)
    released = threading.Event()
    host.answers = everywhere(lambda: {"late": released.wait(30)})
    try:
        assert statuses(api) == {503}
    finally:
        released.set()
    assert len(host.asked(MESSAGES)) == 1


def test_a_connection_that_the_host_dropped_is_tried_once_more(api, host, session):
    def hang_up():
        del host.answers[SESSION]
        request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return {}

    host.answers[SESSION] = hang_up
    assert api.put().status_code == 200


def test_a_host_url_that_leads_back_to_us_is_refused_after_one_hop(host, session):
    """As when HOST_API_URL is the site's /api, where our behaviours come first."""
    hops = []

    def site(environ, start_response):
        ours = environ["PATH_INFO"] in (MESSAGES, PROFILE)
        hops.extend([environ["PATH_INFO"]] * ours)
        return (api.app if ours else host.app)(environ, start_response)

    with serving(site) as url:
        api = Client(HOST_API_URL=url)
        replies = [api.messages(), api.profile()]

    assert hops == [MESSAGES, PROFILE]
    for reply in replies:
        assert reply.status_code == 503
        assert "HOST_API_URL leads back" in reply.json["detail"]
