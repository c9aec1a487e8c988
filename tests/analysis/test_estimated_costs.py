"""Dollars that rest on costs marked `usageEstimated` say how many those are, and of how many."""

import pytest

from response_feedback_cli.rollout_screen import status_lines
from tests.rollouts.test_candidate_cost import USUAL, cost_of
from tests.support.answers import (
    codes,
    decided_on,
    given,
    rated,
    report_on,
    share,
    verdicts_on,
)
from tests.support.rows import ago
from tests.support.standings import shown

WEEK = range(1, 8)
SAID = "The cost was estimated, not measured, for"


def arms(estimated):
    candidate = given("b", 100, days=WEEK, down=0.2, cost_usd=0.02, usage_estimated=estimated)
    return given("a", 100, days=WEEK, down=0.2) + candidate


def test_a_report_counts_them_in_every_form_and_so_does_the_profile(api, table, snapshot, command):
    def printed(*flags):
        return " ".join(command("report", *flags).out.split())

    table.add_session()
    table.add_turn(1, 0.1, 0.2, each=[{"usageEstimated": "True"}, {"usageEstimated": False}])
    table.add_turn(5, 0.4, usageEstimated=False)
    table.add_turn(7, 0.8)
    table.add_turn(9, None, usageEstimated=True)  # With no cost, it is in no dollars.
    table.add_cost(None, cost=0.01, callKind="title", usageEstimated=True)
    table.add_cost(None, cost=0.01, callKind="title")
    table.add_thumb(3, at=ago(minutes=30))
    snapshot.make()

    sentence = f"{SAID} 1 of 3 answers and for 1 of 2 calls outside any answer."
    report = snapshot.report()
    assert report["estimatedCosts"] == {"answers": 1, "n": 3, "sideCalls": 1, "sentence": sentence}
    assert report["traffic"]["totalUsd"] == 1.52
    assert sentence in printed()
    assert sentence in printed("--markdown")
    assert api.profile().json["feedback"]["sessionCostEstimated"] == {"calls": 2, "n": 6}
    assert [one["usageEstimated"] for one in api.answers().json["thumbs"]] == [True]


def test_where_only_rated_answers_were_read_it_counts_those():
    found = report_on(rated(3, 0, usage_estimated=True) + rated(7, 0)).estimated_costs
    assert found.sentence == f"{SAID} 3 of 10 rated answers."


@pytest.mark.parametrize("estimated", [None, False])
def test_nothing_is_said_when_none_is_known_to_be(estimated):
    decision, finding = verdicts_on(arms(estimated))
    assert (decision.estimated_costs, codes(finding)) == (None, [])
    assert report_on(rated(5, 0, usage_estimated=estimated)).estimated_costs is None


@pytest.mark.parametrize(("rate", "warned"), [(0.05, []), (0.5, ["estimated"])])
def test_a_saving_says_how_many_and_warns_if_they_are_many_on_one_side(rate, warned):
    decision, finding = verdicts_on(arms(share(rate)))

    assert decision.estimated_costs.sentence == f"{SAID} {700 * rate:.0f} of 1,400 answers."
    assert (codes(decision), codes(finding)) == (warned, warned)
    assert ("350 of 700 against 0 of 700" in finding.sentence) == bool(warned)
    assert decision.saving == decided_on(arms(None)).saving


def test_a_rollouts_dollars_say_so_too():
    rollout, estimated = shown("first week"), decided_on(arms(share(0.01))).estimated_costs
    decision = rollout.decision.model_copy(update={"estimated_costs": estimated})
    lines = status_lines(rollout.model_copy(update={"decision": decision}))
    assert f"traffic. {SAID} 7 of 1,400 answers." in " ".join(" ".join(lines).split())


def test_so_does_a_plans_price():
    cost = cost_of(given("a", 10, usage_estimated=share(0.2), **USUAL))
    assert "For 2 of them, the tokens and the cost were estimated" in cost.sentence
