"""A start is refused only for what its history shows, and never for want of one."""

import time
from datetime import timedelta

import pytest

from response_feedback import dispatch
from response_feedback.deadline import seconds_left
from response_feedback.rollouts import planning
from response_feedback_cli.demo.host_rows import cost_row, thumb_row, write_rows
from tests.rollouts.test_routes import BASE, change, start
from tests.support import rollouts
from tests.support.rows import ago
from tests.support.wire import ALWAYS, denied

FOLLOWED = {"dimension": "model", "control": "a", "candidate": "b"}


@pytest.fixture
def few_thumbs(table):
    """A host's 40 in four days, on two models, with no snapshot."""
    rows = []
    for number in range(40):
        user, at = f"user-{number}", ago(days=1 + number % 4)
        model = {"modelId": "ab"[number % 2]}
        rows.append(cost_row(user, "s", at, messageId=1, modelInfo=model))
        rows.append(thumb_row(user, "s", 1, 1 if number % 5 else -1, at))
    write_rows(table.resource, rows)


def planned(api, **query):
    return api.call("GET", f"{BASE}/new/plan", user="admin", query_string=query)


def codes(started):
    return [one["code"] for one in started.json["plan"]["warnings"]]


def on_partition(prefix, fault):
    def partly(call):
        wanted = call.parameters["ExpressionAttributeValues"].get(":partition", {}).get("S", "")
        return fault(call) if wanted.startswith(prefix) else None

    return partly


def test_a_run_that_cannot_finish_is_refused_with_an_offer_that_works(api, table, few_thumbs):
    refused = start(api)
    assert (refused.status_code, table.state.scan()["Items"]) == (409, [])
    plan = planned(api).json
    (objection,) = plan["objections"]
    assert refused.json["detail"] == f"trial was not started. {objection['sentence']}"
    assert f"a margin of {plan['marginToFit']:g} or more" in objection["sentence"]
    offered = start(api, margin=plan["marginToFit"])
    assert (offered.status_code, "tooSlow" in codes(offered)) == (200, False)


def test_force_starts_it_with_a_warning(api, few_thumbs):
    assert start(api, force="no").status_code == 409
    forced = start(api, force=True)
    assert (forced.json["state"], "tooSlow" in codes(forced)) == ("running", True)


def test_a_start_overrules_only_the_objections_that_it_names(api, few_thumbs):
    def despite(objections):
        return api.call("POST", f"{BASE}/trial?despite={objections}", user="admin", json={})

    assert despite("tooSlow").status_code == 200
    change(api, "keep")
    plan = planned(api, rolloutName=" Trial ").json
    assert (plan["name"], [one["code"] for one in plan["objections"]]) == (
        "trial",
        ["kept", "tooSlow"],
    )
    assert [despite(one).status_code for one in ("", "kept", "tooSlow")] == [409] * 3
    assert despite("kept,tooSlow").json["terms"] == plan["terms"]


def test_a_plan_refuses_a_name_that_could_not_start_before_it_reads_any_history(api, begin, wire):
    begin("trial")
    wire.inject(lambda call: "IndexName" in call.parameters and denied(call), times=ALWAYS)
    causes = {"TRIAL": "trial is already running"}
    causes |= dict.fromkeys(["trial/keep", "a b", "..", "5%"], "must be 1 to 64 letters")
    for name, cause in causes.items():
        reply = planned(api, rolloutName=name)
        assert (reply.status_code, f"rolloutName: {cause}" in reply.text) == (422, True)


def test_the_loss_of_a_kept_run_is_known_even_if_no_history_can_be_read(api, begin, wire):
    begin("trial")
    change(api, "keep")
    wire.inject(lambda call: "IndexName" in call.parameters and denied(call), times=ALWAYS)
    (objection,) = planned(api, rolloutName="trial", stages="25%").json["objections"]
    assert objection["sentence"] == (
        "trial is kept. With a new run, 75% of users would lose the candidate, "
        "and get control again. What it saves is not known."
    )


def test_a_followed_run_is_refused_too(api, few_thumbs):
    assert start(api, **FOLLOWED).status_code == 409


def test_with_too_little_history_it_starts_and_says_so(api, table):
    table.add_rated("a", up=2, down=1, at=ago(days=5))
    plan = start(api).json["plan"]
    assert (plan["objections"], plan["days"]) == ([], None)
    assert "are too few to say how long it needs" in plan["sentence"]


def test_a_host_with_no_snapshot_can_start_by_a_score_whatever_its_thumbs(api, few_thumbs):
    started = start(api, decideBy="helpful", **FOLLOWED)
    assert started.json["state"] == "running"
    assert {"unread", "noSnapshot"} <= set(codes(started))


def test_denied_answers_stop_no_start(api, wire):
    wire.inject(on_partition("ANSWERS#", denied), "Query", times=ALWAYS)
    started = start(api, decideBy="helpful")
    assert (started.json["state"], "unread" in codes(started)) == ("running", True)


def test_a_denied_index_stops_a_plan_but_no_start(api, wire, few_thumbs):
    wire.inject(lambda call: "IndexName" in call.parameters and denied(call), times=ALWAYS)
    assert planned(api).status_code == 503
    started = start(api)
    assert (started.json["state"], codes(started)[0]) == ("running", "unread")
    assert "AccessDeniedException" in started.json["plan"]["warnings"][0]["sentence"]
    assert "could not be read" in started.json["plan"]["sentence"]


def test_a_part_of_the_history_is_no_ground_to_refuse(api, table, wire, few_thumbs):
    wire.inject(denied, "Query", "C#", times=ALWAYS)
    started = start(api)
    assert (started.json["plan"]["objections"], codes(started)[:2]) == ([], ["tooSlow", "unread"])


def test_answers_that_take_all_the_time_leave_enough_to_store_the_run(api, wire, monkeypatch):
    allowed = timedelta(seconds=planning.SECONDS_TO_START + 0.5)
    monkeypatch.setattr(dispatch, "CALLS_END_AFTER", allowed)

    def slow(call):
        time.sleep(seconds_left())

    wire.inject(on_partition("ANSWERS#", slow), "Query", times=ALWAYS)
    started = start(api)
    assert (started.json["state"], codes(started)[0]) == ("running", "unread")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ({"decideBy": " Helpful "}, ("helpful", False, "user")),
        ({"decide_by": "Helpful@V2", "trust-score": "Yes"}, ("helpful@v2", True, "user")),
        ({"decideBy": "Thumbs", "splitBy": "Conversations"}, (None, False, "conversation")),
        (
            {"decideBy": "", "trustScore": False, "splitBy": "session"},
            (None, False, "conversation"),
        ),
        (
            FOLLOWED | {"decideBy": "ok", "trustScore": True, "splitBy": "User"},
            ("ok", True, "user"),
        ),
    ],
)
def test_the_score_and_the_split_as_people_type_them(typed, meant):
    terms = rollouts.started(**typed).terms.model_dump(mode="json", by_alias=True)
    assert (terms["decideBy"], terms["trustScore"], terms["splitBy"]) == meant


def test_a_start_takes_them_as_typed(api):
    typed = {"decide_by": "Helpful@V2", "trust-score": "Yes", "splitBy": "Conversations"}
    terms = start(api, **typed).json["terms"]
    assert terms.items() >= {
        ("decideBy", "helpful@v2"),
        ("trustScore", True),
        ("splitBy", "conversation"),
    }


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"decideBy": "what Ann asked"}, "decideBy: must be 1 to 64 letters"),
        ({"decideBy": ["helpful", "ann"]}, "decideBy: must be 1 to 64 letters"),
        ({"splitBy": "Ann"}, "'user' or 'conversation'"),
        ({"trustScore": True}, "trustScore goes with decideBy"),
        ({"decideBy": "thumbs", "trustScore": True}, "trustScore goes with decideBy"),
        (FOLLOWED | {"splitBy": "conversation"}, "splitBy: is for a split that we make"),
        (FOLLOWED | {"decideBy": "helpful", "thumbsOnly": True}, "thumbsOnly or decideBy"),
    ],
)
def test_terms_that_clash_are_refused_by_the_plan_and_the_start(api, wire, terms, cause):
    query = {name: ", ".join(one) if isinstance(one, list) else one for name, one in terms.items()}
    for reply in (planned(api, **query), start(api, **terms, force=True)):
        assert (reply.status_code, cause in reply.json["detail"]) == (422, True)
        assert "ann" not in reply.text.lower()
    assert wire.calls == []
