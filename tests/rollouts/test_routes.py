import pytest

from tests.support.client import Client
from tests.support.host import PERMISSIONS
from tests.support.stamper import run_scheduled
from tests.support.tokens import TokenClient

BASE = "/admin/feedback/rollouts"


def start(api, name="trial", user="admin", headers=None, **terms):
    return api.call("POST", f"{BASE}/{name}", user=user, headers=headers, json=terms)


def change(api, action, user="admin", **options):
    return api.call("POST", f"{BASE}/trial/{action}", user=user, **options)


def test_an_admin_starts_one_with_json_values_and_changes_it(api):
    started = start(api, stages=[0.2, 0.5], margin=3, advise=True, agent=None).json
    assert (started["share"], started["terms"]["advise"]) == (0.2, True)
    assert [one["code"] for one in started["plan"]["warnings"]] == ["nobodyTold", "besideHost"]
    assert change(api, "advance").json["share"] == 0.5
    (listed,) = api.call("GET", BASE, user="admin").json["rollouts"]
    assert listed == api.call("GET", f"{BASE}/Trial", user="admin").json
    assert [(one["through"], one["reason"]) for one in listed["history"]] == [
        ("console", "started"),
        ("console", "byHand"),
    ]


def test_whoever_may_read_reports_may_look_but_not_change(api, begin, host):
    begin("trial")
    host.answers[PERMISSIONS] = {"appRoles": [], "adminScopes": ["admin.costs"]}
    reads = [api.call("GET", BASE + path) for path in ("", "/trial", "/new/plan")]
    assert [reply.status_code for reply in reads] == [200] * 3
    assert [start(api, "other").status_code, change(api, "keep").status_code] == [403, 403]


def test_a_change_needs_the_csrf_token(api, begin):
    begin("trial")
    for reply in (
        start(api, "other", headers={"x-csrf-token": ""}),
        change(api, "keep", headers={"x-csrf-token": "x"}),
    ):
        assert (reply.status_code, reply.json["detail"]) == (403, "CSRF token missing or invalid.")
    assert [one["state"] for one in api.call("GET", BASE, user="admin").json["rollouts"]] == [
        "running"
    ]


def test_with_tokens_it_needs_an_admin_and_a_cookie_needs_its_csrf_token(issuer, table):
    api = TokenClient(issuer, JWT_CSRF_COOKIE_NAME="csrf")
    assert [start(api, user=user).status_code for user in ("user-1", "admin")] == [403, 200]
    cookie = f"access_token={issuer.token(groups=['system_admin'])}; csrf=secret"
    for sent, status in (("wrong", 403), ("secret", 200)):
        headers = {"cookie": cookie, "x-csrf-token": sent}
        reply = Client.call(api, "POST", f"{BASE}/trial/pause", user=None, headers=headers)
        assert reply.status_code == status
    assert 'csrf-cookie="csrf"' in api.console().text


def test_a_page_that_has_not_seen_a_roll_back_cannot_undo_it(api):
    seen = start(api).json["version"]
    now = change(api, "roll-back").json["version"]
    assert change(api, f"keep?version={seen}").status_code == 409
    assert change(api, f"keep?version={now}").json["state"] == "kept"


def test_a_kept_name_starts_again_only_by_force_and_its_run_can_still_be_shown(api, begin):
    begin("trial", margin=3)
    change(api, "keep")
    refused = start(api)
    assert (refused.status_code, "90% of users would lose" in refused.json["detail"]) == (409, True)
    assert [one["run"] for one in start(api, force=True).json["earlierRuns"]] == [1]
    first = api.call("GET", f"{BASE}/trial?run=1", user="admin").json
    assert (first["state"], first["terms"]["marginPoints"]) == ("kept", 3)
    assert (first["isCurrent"], first["actions"], first["share"]) == (False, [], 0)
    missing = api.call("GET", f"{BASE}/trial?run=3", user="admin")
    assert (missing.status_code, "Its last runs are: 1 and 2" in missing.text) == (404, True)


def test_the_last_ten_runs_are_listed_and_none_is_erased(api):
    for _ in range(12):
        start(api)
        assert change(api, "rollback").json["state"] == "rolledBack"
    (listed,) = api.call("GET", BASE, user="admin").json["rollouts"]
    assert [one["run"] for one in listed["earlierRuns"]] == list(range(11, 1, -1))
    assert api.call("GET", f"{BASE}/trial?run=1", user="admin").json["run"] == 1


def test_a_keep_over_a_breach_needs_force_in_the_body(api, begin, traffic):
    begin("trial", stages="50%")
    traffic(70, failing=True, names=["trial"])
    run_scheduled("step_rollouts")
    objection = api.call("GET", f"{BASE}/trial", user="admin").json["objection"]
    for body in (None, {"force": False}):
        refused = change(api, "keep", json=body)
        assert (refused.status_code, objection in refused.json["detail"]) == (409, True)
    assert change(api, "keep", json={"force": True}).json["share"] == 1


def test_a_change_stands_when_its_message_cannot_be_sent(host, begin, topic):
    api, topic.is_down = Client(), True
    begin("trial")
    assert change(api, "pause").json["unsentMessages"] == 1
    topic.is_down = False
    assert (change(api, "roll-back").json["unsentMessages"], len(topic.messages)) == (0, 2)


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/what Ann asked", {}, 422),
        ("POST", "/trial", {"what Ann asked": 1}, 422),
        ("POST", "/trial", {"model": "what Ann asked"}, 422),
        ("POST", "/trial", ["what Ann asked"], 422),
        ("POST", "/trial/Ann", None, 422),
        ("POST", "/ann/pause", None, 404),
        ("GET", "/ann", None, 404),
        ("GET", "/new/plan?stages=Ann", None, 422),
    ],
)
def test_what_is_refused_is_not_repeated_logged_or_stored(
    api, table, logs, method, path, body, status
):
    reply = api.call(method, BASE + path, user="admin", json=body)
    assert reply.status_code == status
    assert "ann" not in f"{reply.text} {logs()}".lower().replace("cannot", "")
    assert table.state.scan()["Items"] == []
