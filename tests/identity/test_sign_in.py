import pytest
import time_machine

from response_feedback.jobs import ROUTES
from tests.support.client import Client
from tests.support.host import MESSAGES, PERMISSIONS, SESSION
from tests.support.rows import ago

COOKIE = {"cookie": "__Host-bff_session=user-1"}
RENEWED = "__Host-bff_session=renewed; Expires=Fri, 01 Jan 2027 00:00:00 GMT; Secure"


def test_a_cookie_alone_is_enough_to_read(api, session):
    assert api.thumbs(user=None, headers=COOKIE).status_code == 200


@pytest.mark.parametrize("header", ["BFF user-1", "bff  user-1 "])
def test_the_header_needs_no_csrf_token(api, session, header):
    assert api.put(user=None, headers={"authorization": header}).status_code == 200


def test_the_cookie_wins_when_both_come(api, table, session):
    header = {"authorization": "BFF user-2"}
    assert api.put(user=None, headers=COOKIE | header).status_code == 403
    api.put(headers=header)
    assert table.rows("F#")[0]["userId"] == "user-1"


NO_CREDENTIALS = [
    {"authorization": "Bearer user-1"},
    {"authorization": "BFF "},
    {"authorization": "BFF user-1; other=1"},
    {"cookie": "__Host-bff_session="},
    {"cookie": "__Host-bff_session=é"},
    {"cookie": "x__Host-bff_session=user-1"},
]


def test_anything_else_is_401_without_asking_the_host(api, host, subtests):
    for headers in NO_CREDENTIALS:
        with subtests.test(f"{headers!r:.60}"):
            assert api.put(user=None, headers=headers).status_code == 401
            assert host.seen == []


@pytest.mark.parametrize("token", ["", "csrf-user-2", "é"])
def test_every_cookie_write_needs_the_hosts_token_cached_or_not(api, table, session, token):
    for write in (api.put, api.delete, api.signal):
        assert [write(headers={"x-csrf-token": token}).status_code for _ in range(2)] == [403, 403]
    assert table.rows("F#") == []


@pytest.mark.parametrize("token", ["", None])
def test_an_empty_token_from_the_host_matches_nothing(api, host, session, token):
    host.answers[SESSION] = {"user_id": "user-1", "csrf_token": token}
    assert api.put(headers={"x-csrf-token": ""}).status_code == 403


def test_a_lookup_is_cached_for_under_a_minute(api, host, session):
    with time_machine.travel(ago(seconds=0), tick=False) as clock:
        api.put()
        host.answers[SESSION] = {"detail": "signed out"}, 401
        clock.shift(59)
        assert api.put().status_code == 200
        clock.shift(1)
        assert api.put().status_code == 401


@pytest.mark.parametrize("status", [401, 500])
def test_a_failed_lookup_is_not_cached(api, host, session, status):
    host.answers[SESSION] = {"detail": "no"}, status
    api.put()
    del host.answers[SESSION]
    assert api.put().status_code == 200


def test_the_cache_is_bounded(api, host, monkeypatch):
    monkeypatch.setattr("response_feedback.identity.host_sign_in.CACHE_ENTRIES", 2)
    for user in ("user-1", "user-2", "admin", "admin", "user-1"):
        api.put(user=user, session="preview-1")
    assert len(host.asked(SESSION)) == 4


def test_a_renewed_cookie_is_relayed_once_and_never_logged(api, host, logs):
    host.answers[SESSION] = (
        {"user_id": "user-1", "csrf_token": "csrf-user-1"},
        {"set-cookie": RENEWED},
    )
    relayed = [api.put(session="missing").headers.getlist("set-cookie") for _ in range(2)]
    assert relayed == [[RENEWED], []]
    assert "renewed" not in str(logs())


@pytest.mark.parametrize("path", [SESSION, MESSAGES])
def test_the_message_route_relays_a_renewal_from_either_call(api, host, path):
    host.answers[path] = {"user_id": "user-1", "messages": []}, {"set-cookie": RENEWED}
    assert api.messages().headers.getlist("set-cookie") == [RENEWED]


PERMISSIONS_AND_STATUS = [
    ({"appRoles": ["system_admin"]}, 200),
    ({"appRoles": [], "adminScopes": ["admin.costs"]}, 200),
    ({"effectivePermissions": {"adminScopes": ["admin.costs"]}}, 200),
    ({"appRoles": ["default"], "adminScopes": ["admin.users"], "roles": ["system_admin"]}, 403),
    ({"appRoles": "not_system_admin"}, 403),
]


def test_an_admin_has_the_app_role_or_the_scope(api, host, session, subtests):
    for permissions, status in PERMISSIONS_AND_STATUS:
        with subtests.test(f"{permissions!r:.60}"):
            host.answers[SESSION] = {"user_id": "user-2", "roles": ["system_admin"]}
            host.answers[PERMISSIONS] = permissions
            assert {
                api.profile(user="user-2").status_code,
                api.fleet(user="user-2").status_code,
            } == {status}


def test_admin_decisions_are_never_cached(api, host, session):
    assert {api.profile().status_code, api.fleet().status_code} == {200}
    host.answers[PERMISSIONS] = {"appRoles": []}
    assert {api.profile().status_code, api.fleet().status_code} == {403}


def test_the_hosts_path_prefix_is_kept(host):
    Client(HOST_API_URL=f"{host.url}/host-api/").put()
    assert [call.path for call in host.seen] == ["/host-api/auth/session"]


def test_with_no_way_to_sign_in_every_route_is_closed(table):
    api = Client()
    for reply in map(api.route, ROUTES):
        assert reply.status_code == 503
        assert "HOST_API_URL" in reply.json["detail"]
