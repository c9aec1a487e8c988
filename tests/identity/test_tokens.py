"""Sign-in for other hosts, against a local issuer."""

import threading

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from response_feedback.pages.console import SETTINGS_TYPE
from tests.support.client import Client
from tests.support.tokens import KEYS, bearer


@pytest.fixture
def api(issuer, table):
    return Client(JWT_ISSUER=issuer.url, JWT_AUDIENCE="other, chat")


@pytest.mark.parametrize(
    "claims",
    [
        {"aud": ["chat", "elsewhere"]},
        {"token_use": "id", "cognito:username": "someone"},
        {"token_use": "access", "aud": None, "client_id": "chat"},
    ],
    ids=["oidc", "cognito id", "cognito access"],
)
def test_a_valid_token_names_the_user(api, issuer, table, session, claims):
    assert api.put(**bearer(issuer.token(**claims))).status_code == 200
    assert table.rows("F#")[0]["userId"] == "user-1"


WRONG_TOKENS = [
    {"exp": 1_700_000_000},
    {"exp": None},
    {"nbf": 9_000_000_000},
    {"iss": "https://elsewhere.example"},
    {"aud": "elsewhere"},
    {"aud": None},
    {"aud": None, "token_use": "access", "client_id": "elsewhere"},
    {"aud": "elsewhere", "client_id": "chat"},
    {"sub": None},
    {"sub": ""},
    {"signed_with": ("none", None)},
    {"signed_with": ("HS256", "a shared secret of thirty-two bytes")},
    {"signed_with": ("RS256", rsa.generate_private_key(65537, 2048))},
    {"signed_with": KEYS["new"]},
    {"key": "new"},
]


def test_any_other_token_is_401(api, issuer, session, subtests):
    for wrong in WRONG_TOKENS:
        with subtests.test(f"{wrong!r:.60}"):
            assert api.put(**bearer(issuer.token(**wrong))).status_code == 401


def test_text_that_is_no_token_is_401(api):
    assert api.put(**bearer("not.a.token")).status_code == 401


def test_a_rotated_key_is_fetched(api, issuer, session, monkeypatch):
    monkeypatch.setattr("response_feedback.identity.jwt_sign_in.REFETCH_SECONDS", 0)
    assert api.put(**bearer(issuer.token("old"))).status_code == 200
    issuer.published = ["new"]
    assert api.put(**bearer(issuer.token("new"))).status_code == 200
    assert api.put(**bearer(issuer.token("old"))).status_code == 401


def test_unknown_keys_cannot_make_us_flood_the_issuer(api, issuer, monkeypatch):
    monkeypatch.setattr("response_feedback.identity.jwt_sign_in.REFETCH_SECONDS", 600)
    for _ in range(5):
        api.put(**bearer(issuer.token("new")))
    assert issuer.fetches == 1


@pytest.mark.parametrize("broken", [("down", 500), "<html>", {"keys": []}])
@pytest.mark.parametrize("discovered", [True, False])
def test_an_issuer_outage_is_503(issuer, table, broken, discovered):
    issuer.broken = broken
    keys_url = "" if discovered else f"{issuer.url}/keys"
    api = Client(JWT_ISSUER=issuer.url, JWT_AUDIENCE="chat", JWT_JWKS_URL=keys_url)
    assert api.put(**bearer(issuer.token())).status_code == 503


@pytest.mark.parametrize(
    ("cookie", "header", "status"),
    [("abc", "abc", 200), ("abc", "", 403), ("", "", 403), ("", "abc", 403)],
)
def test_a_cookie_write_must_repeat_the_csrf_cookie(issuer, session, cookie, header, status):
    names = {"JWT_COOKIE_NAME": "id", "JWT_CSRF_COOKIE_NAME": "xsrf"}
    api = Client(JWT_ISSUER=issuer.url, JWT_AUDIENCE="chat", **names)
    headers = {"cookie": f"id={issuer.token()}; xsrf={cookie}", "x-csrf-token": header}
    assert api.put(user=None, headers=headers).status_code == status
    assert api.thumbs(user=None, headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("claims", "status"),
    [
        ({"cognito:groups": ["staff"]}, 200),
        ({"groups": ["a", "staff"]}, 200),
        ({"roles": "staff"}, 200),
        ({"groups": "ex-staff", "scope": "admin.costs", "roles": ["system_admin"]}, 403),
    ],
)
def test_an_admin_is_in_the_admin_group(issuer, session, claims, status):
    api = Client(JWT_ISSUER=issuer.url, JWT_AUDIENCE="chat", JWT_ADMIN_GROUP="staff")
    caller = bearer(issuer.token(**claims))
    assert api.profile(**caller).status_code == status
    assert api.call("GET", "/admin/feedback/fleet", **caller).status_code == status


def test_with_no_host_the_messages_come_from_the_table(api, issuer, table, session):
    table.add_cost(1, cost=0.25, modelInfo={"modelId": "small"}, displayText="private")
    table.add_cost(11)
    table.add_cost(7, user="user-2")
    caller = bearer(issuer.token())
    thumb = api.put(**caller).json

    page = api.messages(query_string={"limit": 2}, **caller).json
    rest = api.messages(query_string={"next_token": page["nextToken"]}, **caller).json

    assert page["messages"] == [
        {"id": "msg-s1-1", "metadata": {"cost": 0.25, "modelInfo": {"modelId": "small"}}},
        {"id": "msg-s1-3", "metadata": {"feedback": thumb}},
    ]
    assert rest == {"messages": [{"id": "msg-s1-11", "metadata": {}}]}
    assert api.messages(query_string={"limit": 0}, **caller).status_code == 422
    assert api.messages(**bearer(issuer.token(sub="stranger"))).json == {"messages": []}
    assert api.messages(**bearer(issuer.token(exp=1))).status_code == 401


def test_the_least_that_another_app_must_write(api, issuer, table):
    shared = {"PK": "USER#user-1", "GSI_PK": "SESSION#s1"}
    at = "2026-12-01T10:00:00+00:00"
    table.add(shared | {"SK": "S#s1", "GSI_SK": "META"})
    table.add(shared | {"SK": f"C#{at}#1", "GSI_SK": f"C#{at}", "messageId": 3})
    caller = bearer(issuer.token(groups=["system_admin"]))

    api.put(**caller)

    assert api.profile(**caller).json["feedback"]["untracked"] == 1


def test_an_issuer_that_trickles_its_keys_is_an_outage(api, issuer, session, monkeypatch):
    monkeypatch.setattr("response_feedback.identity.jwt_sign_in.KEY_SECONDS", 0.2)
    over = threading.Event()
    issuer.broken = (" " for _ in iter(lambda: over.wait(0.05), True))
    try:
        assert api.put(**bearer(issuer.token())).status_code == 503
    finally:
        over.set()


def test_with_tokens_only_an_admin_sees_an_agent_and_a_cookie_opens_the_console(api, issuer):
    user, admin = issuer.token(), issuer.token(groups=["system_admin"])
    assert [api.agent(**bearer(token)).status_code for token in (user, admin)] == [403, 200]
    assert api.console(user=None, headers={"cookie": f"access_token={admin}"}).status_code == 200


@pytest.mark.parametrize(
    ("name", "claims"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["system_admin"]}}),
        ("https://chat.example.com/roles", {"https://chat.example.com/roles": ["system_admin"]}),
        (
            "resource_access.my.app.roles",
            {"resource_access": {"my.app": {"roles": "system_admin"}}},
        ),
    ],
)
def test_the_groups_claim_is_a_literal_name_or_a_path_and_then_the_only_one(
    issuer, table, name, claims
):
    api = Client(JWT_ISSUER=issuer.url, JWT_AUDIENCE="chat", JWT_GROUPS_CLAIM=name)
    tokens = issuer.token(**claims), issuer.token(groups=["system_admin"], realm_access=["roles"])
    assert [api.console(**bearer(token)).status_code for token in tokens] == [200, 403]


def test_the_user_claim_names_the_owner_and_sub_does_not_stand_in(issuer, session):
    api = Client(JWT_ISSUER=issuer.url, JWT_AUDIENCE="chat", JWT_USER_CLAIM="oid")
    claims = {"oid": "user-1", "sub": "per-app"}, {}, {"oid": ["user-1"]}, {"oid": "user-2"}
    statuses = [api.put(**bearer(issuer.token(**one))).status_code for one in claims]
    assert statuses == [200, 401, 401, 404]


@pytest.mark.parametrize(("key_says", "status"), [({}, 200), ({"alg": "RS256"}, 401)])
def test_a_key_suits_any_rsa_algorithm_unless_it_names_one(api, issuer, session, key_says, status):
    issuer.key_says = key_says
    token = issuer.token(signed_with=("PS384", KEYS["old"][1]))
    assert api.put(**bearer(token)).status_code == status
    assert api.put(**bearer(issuer.token(signed_with=KEYS["new"]))).status_code == 401


def test_a_deleted_session_lists_no_messages(api, issuer, table):
    table.add_session(deleted=True)
    table.add_cost()
    table.add_thumb()
    assert api.messages(**bearer(issuer.token())).json == {"messages": []}


POOL = "cognito-idp.eu-west-1.amazonaws.com/eu-west-1_AbC"


@pytest.mark.parametrize("configured", [f"https://{POOL}", f"https://issuer-{POOL}"])
def test_either_form_of_a_cognito_issuer_takes_both_and_no_other_pool(issuer, session, configured):
    api = Client(JWT_ISSUER=configured, JWT_AUDIENCE="chat", JWT_JWKS_URL=f"{issuer.url}/keys")
    issuers = f"https://{POOL}", f"https://issuer-{POOL}", f"https://issuer-{POOL}2"
    assert [api.put(**bearer(issuer.token(iss=one))).status_code for one in issuers] == [
        200,
        200,
        401,
    ]


def test_a_browser_with_no_cookie_gets_a_sign_in_page_that_holds_no_setting(issuer, table, wire):
    api = Client(
        JWT_ISSUER=issuer.url, JWT_AUDIENCE="chat", SESSION_URL_TEMPLATE="/own/{sessionId}"
    )

    def settings(token):
        headers = {"accept": SETTINGS_TYPE, "authorization": f"Bearer {token}"}
        return api.console(user=None, headers=headers)

    page = api.console(user=None, headers={"accept": "text/html"})
    refused = [settings(token) for token in ("forged", issuer.token())]

    assert [reply.status_code for reply in (page, *refused)] == [401, 401, 403]
    assert "<feedback-sign-in>" in page.text
    assert not any("/own/" in reply.text for reply in (page, *refused))
    assert settings(issuer.token(groups=["system_admin"])).json == {
        "sessionUrl": "/own/{sessionId}",
        "readOnly": False,
    }
    assert wire.calls == []
