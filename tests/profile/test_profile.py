import threading
from decimal import Decimal

import pytest

from tests.support.host import PERMISSIONS, PROFILE
from tests.support.rows import ago
from tests.support.wire import ALWAYS, first, throttled

NOBODY_RATED = {"feedback": False, "feedbackDetails": False, "thumbsRead": True}


def test_thumbs_are_joined_to_their_turn_class_and_everything_adds_up(api, table, session):
    for index, turn in enumerate(["full", "digestOnly", "retrieved", "none", None]):
        table.add_cost(index, turn)
    for index, value, reason in [(0, 1, "other"), (1, -1, "wrong"), (2, -1, "wrong"), (3, 1, None)]:
        api.put(value, message=index, reason=reason)
    api.put(-1, message=4)
    api.put(1, message=99)

    profile = api.profile().json

    assert (profile["sessionId"], profile["userId"], profile["callCount"]) == ("s1", "user-1", 5)
    assert profile["dataCoverage"] == {
        "feedback": True,
        "feedbackDetails": True,
        "thumbsRead": True,
    }
    assert profile["feedback"] == {
        "up": 3,
        "down": 3,
        "byTurnClass": {
            "full": {"up": 1, "down": 0},
            "digestOnly": {"up": 0, "down": 1},
            "retrieved": {"up": 0, "down": 1},
            "none": {"up": 1, "down": 0},
        },
        "unjoined": 1,
        "unjoinedDown": 0,
        "untracked": 1,
        "untrackedDown": 1,
        "sessionCostUsd": None,
        "sessionCostIncomplete": True,
        "reasons": {"wrong": 2},
        "retried": 0,
        "reworkUsd": None,
        "reworkIncomplete": False,
        "implicit": None,
        "evaluations": None,
    }


TURN_CLASS_OF = [
    ({"hasDocuments": True, "documentReads": {"pages": 2}, "documentDigests": 1}, "full"),
    ({"hasDocuments": False, "documentReads": {"pages": 2}, "documentDigests": 1}, "retrieved"),
    ({"documentReads": 4}, "retrieved"),
    ({"documentReads": {"calls": 1, "pages": 0}, "documentDigests": 2}, "digestOnly"),
    ({"documentReads": {}}, "none"),
    ({"hasDocuments": False}, "none"),
]


def test_turn_class_precedence(api, table):
    for number, (fields, turn) in enumerate(TURN_CLASS_OF):
        session = f"s{number}"
        table.add_session(session)
        table.add_cost(session=session, **fields)
        api.put(session=session)
        by_class = api.profile(session=session).json["feedback"]["byTurnClass"]
        assert by_class[turn] == {"up": 1, "down": 0}, fields


def test_by_turn_class_is_null_when_no_cost_row_has_the_fields(api, table, session):
    table.add_cost()
    api.put()
    feedback = api.profile().json["feedback"]
    assert (feedback["byTurnClass"], feedback["untracked"], feedback["unjoined"]) == (None, 1, 0)


def test_the_latest_cost_row_describes_a_message(api, table, session):
    table.add_cost(3, "full")
    table.add_cost(3, "digestOnly")
    api.put()
    assert api.profile().json["feedback"]["byTurnClass"]["digestOnly"]["up"] == 1


def test_voice_extraction_and_background_rows_are_calls_but_join_nothing(api, table, session):
    for message in ("voice:3", "extract:tool-1", None):
        table.add_cost(message, "full")
    table.add_cost(3, "full", ttl=1)
    api.put()
    profile = api.profile().json
    assert (profile["callCount"], profile["feedback"]["unjoined"]) == (3, 1)


def test_a_thumb_joins_only_its_own_users_cost_row(api, table):
    for user, turn in (("user-2", "full"), ("user-1", "none")):
        table.add_session(user=user)
        table.add_cost(3, turn, user=user)
    api.put(-1, user="user-2")
    api.put(1, user="user-1")

    profile = api.profile().json
    assert profile["userId"] == "user-1"
    assert profile["feedback"]["byTurnClass"]["full"] == {"up": 0, "down": 1}
    assert profile["feedback"]["byTurnClass"]["none"] == {"up": 1, "down": 0}


def test_rework_is_the_rejected_answer_plus_the_run_after_the_correction(api, table, session):
    table.add_cost(3, cost=0.01)
    table.add_cost(3, cost={"total": Decimal("0.002"), "inputCost": 1})
    table.add_cost(5, cost=0.1)
    table.add_cost(6)
    table.add_cost(7, cost=0.2)
    table.add_cost(9, cost=9.0)
    api.put(-1, retryMessageId=4)
    api.put(1, message=9, retryMessageId=4)

    feedback = api.profile().json["feedback"]
    assert (feedback["retried"], feedback["reworkUsd"]) == (1, 0.312)


def test_rework_of_unknown_cost_is_null_not_zero(api, table, session):
    table.add_cost(3)
    api.put(-1, retryMessageId=4)
    feedback = api.profile().json["feedback"]
    assert (feedback["retried"], feedback["reworkUsd"]) == (1, None)


def test_rows_overrule_the_counters(api, table):
    table.add_session(thumbsUp=9, thumbsDown=9)
    table.add_thumb()
    feedback = api.profile().json["feedback"]
    assert (feedback["up"], feedback["down"]) == (1, 0)


def test_the_counters_stand_in_when_thumbs_cannot_be_read(api, table, wire, metrics):
    table.add_session(thumbsUp=2, thumbsDown=-1)
    table.add_thumb()
    wire.inject(throttled, "Query", "F#", times=ALWAYS)

    profile = api.profile().json

    assert [profile["feedback"][key] for key in ("up", "down", "unjoined")] == [2, 0, 2]
    assert profile["dataCoverage"] == {
        "feedback": True,
        "feedbackDetails": False,
        "thumbsRead": False,
    }
    assert len(metrics("DegradedReads")) == 1


def test_the_hosts_figures_are_kept_when_thumbs_cannot_be_read(api, host, table, wire):
    table.add_session(thumbsUp=0, thumbsDown=1)
    figures = {"up": 1, "down": 2, "reasons": {"wrong": 2}, "retried": 1, "reworkUsd": 0.5}
    host.answers[PROFILE] = {"sessionId": "s1", "feedback": figures}
    wire.inject(throttled, "Query", "F#", times=ALWAYS)

    profile = api.profile().json

    assert profile["feedback"].items() >= figures.items()
    assert profile["dataCoverage"] == {
        "feedback": True,
        "feedbackDetails": False,
        "thumbsRead": False,
    }


def test_judged_scores_are_summed_up_without_their_text(api, table, session):
    def score(value):
        return {"value": Decimal(value), "n": 1, "rating": "PRIVATE", "explanation": "PRIVATE"}

    judged = [
        {"reason": "wrong", "scores": {"Correctness": score("1"), "Faithfulness": score("0.5")}},
        {"reason": "wrong", "scores": {"Correctness": score("0"), "PRIVATE words": score("1")}},
        {"reason": "wrong", "scores": {"Correctness": {"value": "PRIVATE"}}},
        {"reason": "tool_failed", "toolFailureCorroborated": True},
        {"reason": "tool_failed", "toolFailureCorroborated": False},
        None,
    ]
    for index, evaluation in enumerate(judged):
        table.add_thumb(index, -1, evaluation=evaluation)

    assert api.profile().json["feedback"]["evaluations"] == {
        "judged": 5,
        "byEvaluator": {
            "Correctness": {"n": 2, "mean": 0.5},
            "Faithfulness": {"n": 1, "mean": 0.5},
        },
        "toolFailuresReported": 2,
        "toolFailuresCorroborated": 1,
    }


def test_with_neither_rows_nor_counters_nothing_is_tracked(api, session):
    profile = api.profile().json
    assert profile["dataCoverage"] == NOBODY_RATED
    assert [profile["session"][key] for key in ("thumbsUp", "totalCost")] == [None, None]


def test_a_session_that_is_mid_move_counts_once(api, table):
    for sort_key in ("S#s1", "S#ACTIVE#2026-01-01T00:00:00Z#s1"):
        table.add_session(SK=sort_key, thumbsUp=2, thumbsDown=0)
    assert api.profile().json["feedback"]["up"] == 2


def test_a_deleted_session_is_served_and_a_missing_one_is_404(api, table):
    table.add_session(SK=f"S#DELETED#{ago(days=1).isoformat()}#s1", status="deleted")
    assert api.profile().json["session"]["deleted"]
    assert api.profile(session="missing").status_code == 404


def test_the_three_reads_overlap(api, session, wire):
    wire.inject(first(threading.Barrier(3, timeout=10).wait), times=3)
    assert api.profile().status_code == 200
    assert len(wire.calls) == 3


def test_the_hosts_profile_keeps_every_key_that_we_do_not_compute(api, host, session):
    hosts = {"sessionId": "s1", "callCount": 41, "modelMix": None, "session": {"thumbsUp": -1}}
    host.answers[PROFILE] = hosts | {
        "feedback": {"up": 7, "evaluations": {"judged": 1}},
        "dataCoverage": {"cost": True, "feedback": False},
    }
    api.put()

    profile = api.profile().json

    assert profile.pop("dataCoverage") == {
        "cost": True,
        "feedback": True,
        "feedbackDetails": True,
        "thumbsRead": True,
    }
    assert profile.pop("feedback").items() >= {"up": 1, "evaluations": {"judged": 1}}.items()
    assert profile == hosts | {"session": {"thumbsUp": 0}}


@pytest.mark.parametrize("permissions", [{"appRoles": []}, ({"detail": "down"}, 500)])
def test_the_hosts_own_200_admits_the_caller(api, host, session, permissions):
    host.answers |= {PROFILE: {"sessionId": "s1"}, PERMISSIONS: permissions}
    assert api.profile(user="user-2").json["dataCoverage"] == NOBODY_RATED


@pytest.mark.parametrize("catch_all", ["<html>the SPA</html>", {"status": "healthy"}])
def test_a_200_that_is_no_profile_admits_nobody(api, host, session, wire, catch_all):
    host.answers[PROFILE] = catch_all
    assert api.profile(user="user-2").status_code == 403
    assert wire.calls == []


@pytest.mark.parametrize("status", [401, 403])
def test_the_hosts_refusal_passes_through_even_for_an_admin(api, host, session, status):
    host.answers[PROFILE] = {"detail": "from the host"}, status
    reply = api.profile()
    assert (reply.status_code, reply.json) == (status, {"detail": "from the host"})


def test_a_sessions_cost_is_a_floor_if_part_of_it_is_unknown(api, table, session):
    def cost():
        feedback = api.profile().json["feedback"]
        return feedback["sessionCostUsd"], feedback["sessionCostIncomplete"]

    table.add_turn(1, 0.25, 0.5)
    assert cost() == (0.75, False)
    rated_with_no_cost_row = table.add_thumb(99)
    assert cost() == (0.75, True)
    table.remove(rated_with_no_cost_row)
    table.add_turn(5, None)
    assert cost() == (0.75, True)
