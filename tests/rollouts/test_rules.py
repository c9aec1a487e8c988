"""What a step makes of a run's answers."""

import pytest

from response_feedback.errors import Conflict
from response_feedback.rollouts.by_hand import MOST_CHANGES
from response_feedback.rollouts.step import stepped
from tests.support import standings
from tests.support.answers import given, share
from tests.support.rollouts import (
    acted,
    as_planned,
    check_on,
    daily,
    day,
    marked,
    outlook,
    outlook_by,
    said,
    started,
    step,
    steps,
)


def test_a_stage_advances_after_its_hold_and_tells_nobody():
    run = started()
    answers = daily(run, 500, days=range(2))
    check = check_on(run, answers, on=2)
    assert stepped(run, check, day(1.99)).history == run.history
    after = stepped(run, check, day(2))
    assert (after.share, after.history[-1].reason, after.unsent) == (0.25, "stagePassed", [])
    assert outlook(after, answers, on=4.4) == "noAnswers"  # The last stage's do not count.


def test_each_arm_needs_100_answers_from_20_users():
    run = started(stages="50%,60%", hold="1h")
    control = marked(run, "control", 100, on=0)
    assert outlook(run, control + marked(run, "candidate", 99, on=0), on=0.1) == "tooFewAnswers"
    for users, expected in ((19, "tooFewAnswers"), (20, "stagePassed")):
        ours = [a for n in range(users) for a in marked(run, "candidate", 6, on=0, user=-1 - n)]
        assert outlook(run, control + ours, on=0.1) == expected


def test_a_pause_counts_towards_neither_the_hold_nor_the_week():
    run = started(stages="50%")
    resumed = acted(acted(run, "pause", on=1), "resume", on=9)
    answers = daily(run, 600, days=[0], down=0.2) + daily(resumed, 600, days=range(9, 15), down=0.2)
    check = check_on(resumed, answers, on=15)
    assert [outlook_by(resumed, check, on) for on in (9.9, 14.9, 15)] == [
        "hold",
        "firstWeek",
        "noWorse",
    ]


def test_it_is_kept_only_at_the_last_stage_and_the_message_has_the_dollars():
    run = started(stages="40%,50%")
    answers = [one for on in range(8) for one in as_planned(run, 500, on=on, down=0.2)]
    check = check_on(run, answers, on=8)
    assert check.decision.decision == "keep"
    run = stepped(run, check, day(8))
    assert (run.state, run.share) == ("running", 0.5)
    run = step(run, answers + daily(run, 500, days=[8, 9], down=0.2), on=10)
    assert (run.state, run.share_at(day(10))) == ("kept", 0.9)
    assert said(run).startswith("cheaper-model was kept. 90% of users now get the candidate.")
    assert "The candidate saves $0.0200 an answer, or $" in said(run)
    assert ("a month at its share up to" in said(run), "today's" in said(run)) == (True, False)
    assert said(run).endswith("a month if it took all the traffic.")


@pytest.mark.parametrize(("harm", "is_in_doubt"), [(0.09, True), (0.3, False)])
def test_worse_thumbs_roll_it_back_at_once_and_say_if_the_margin_may_hold(harm, is_in_doubt):
    run = started(stages="50%")
    run = step(run, as_planned(run, 2000, on=0.1, down=0.2, harm=harm), on=0.2)
    assert (run.state, run.share, run.history[-1].reason) == ("rolledBack", 0, "worse")
    assert ("may still be within the margin of 5 points" in said(run)) == is_in_doubt
    assert "Rolling back would cost $0.0200 an answer" in said(run)
    assert ("keep cheaper-model --force" in said(run)) == is_in_doubt
    assert acted(run, "keep", on=1, force=True).share == 1


def test_two_good_weeks_do_not_hide_a_new_failure():
    run = started(stages="50%")
    good = [one for on in range(14) for one in as_planned(run, 600, on=on + 0.5)]
    check = check_on(run, good + as_planned(run, 200, on=14, failing=0.3), on=14.1)
    assert check.decision.guardrails[0].status == "holds"
    run = stepped(run, check, day(14.1))
    assert (run.state, run.history[-1].reason) == ("rolledBack", "recentGuardrail")
    assert "In the last 24 hours it breached a guardrail" in said(run)


def test_an_outage_in_the_hour_of_a_step_is_blamed_on_neither_arm():
    """By the hour alone, the candidate has most of its answers in the outage, and control few."""
    before = started(stages="10%,90%")
    after = acted(before, "advance", on=1)
    answers = as_planned(before, 1000, on=1, down=0.1)
    for arm, n in (("candidate", 900), ("control", 100)):
        answers += marked(after, arm, n, on=1.01, down=0.6, failing=0.5)
    check = check_on(after, answers, on=1.02)
    assert check.decision.difference.value == check.decision.guardrails[0].difference.value == 0
    assert stepped(after, check, day(1.02)).history == after.history


def test_an_earlier_runs_answers_and_a_kept_ones_are_in_neither_arm():
    run = started(stages="50%")
    second = run.model_copy(update={"run": 2})
    answers = as_planned(run, 400, on=1, down=0.2, failing=0.9) + marked(second, "kept", 50, on=1)
    check = check_on(second, answers + as_planned(second, 60, on=1, down=0.2), on=2)
    assert (check.stage.candidate.answers, check.decision.of_candidate.n) == (30, 30)


@pytest.mark.parametrize("candidates", [0, 500])
def test_a_wrong_split_holds_it_and_is_told_once(candidates):
    run = started()
    answers = marked(run, "candidate", candidates, on=1) + marked(run, "control", 1000, on=1)
    run = steps(run, answers, 3, 3.5)
    assert (run.state, run.share) == ("running", 0.1)
    assert "where 10.0% of the traffic was planned" in said(run)


def test_a_rollout_that_no_app_asks_about_is_told_once():
    assert "Check that the app calls choose" in said(steps(started(), [], 2, 3))


@pytest.mark.parametrize("is_paused", [False, True])
def test_it_ends_undecided_on_control(is_paused):
    run = started(stages="50%", maxDays="10")
    answers = as_planned(run, 400, on=1, down=0.2)
    if is_paused:
        run = acted(run, "pause", on=2)
    check = check_on(run, answers, on=10)
    assert stepped(run, check, day(9.99)).is_open
    run = stepped(run, check, day(10))
    assert (run.state, run.share) == ("undecided", 0)
    assert "Its 10 days ran out. Everyone now gets control." in run.unsent[-1].body


def test_with_advise_it_only_tells_and_tells_once():
    run = started(stages="50%,60%", advise="true")
    good, bad = daily(run, 400, days=range(2)), as_planned(run, 400, on=3, failing=0.9)
    run = steps(steps(run, good, 2, 2.5), good + bad, 3, 70)
    assert (run.state, run.share, len(run.history)) == ("running", 0.5, 1)
    assert [one.subject for one in run.unsent] == [
        "cheaper-model is ready for its next stage",
        "cheaper-model should be rolled back",
    ]


def test_thumbs_that_were_not_all_read_decide_nothing_but_a_breach_still_does():
    run = started(stages="50%")
    for found, if_read, if_unread in (
        ("week", "kept", "running"),
        ("worse", "rolledBack", "running"),
        ("breach", "rolledBack", "rolledBack"),
    ):
        check = standings.check(found)
        unread = check.model_copy(update={"unread": "So."})
        assert [stepped(run, one, check.at).state for one in (check, unread)] == [
            if_read,
            if_unread,
        ]


def test_a_check_from_before_a_change_decides_nothing():
    run = started(stages="50%")
    check = standings.check("week")
    resumed = acted(acted(run, "pause", on=8), "resume", on=8)
    assert stepped(run, check, day(8)).state == "kept"
    assert stepped(resumed, check, day(8)) == resumed


def test_followed_arms_are_judged_from_their_first_day_and_it_says_that_it_cannot_act():
    arms = {"dimension": "variant", "control": "a", "candidate": "B", "from": f"{day(-9):%F}"}
    run = started(**arms)
    answers = [one for arm in "aB" for one in given(arm, 200, days=range(31, 39), down=0.2)]
    run = step(run, answers, on=0)
    assert (run.state, run.share, run.mark_for("anyone", day(0))) == ("kept", None, None)
    assert run.holdout is None
    assert 'cannot act. Give everyone "B" yourself.' in said(run)
    assert "Failures were not checked." in said(run)


def test_a_run_that_was_changed_too_often_can_still_be_rolled_back():
    run = started()
    with pytest.raises(Conflict, match="changed 200 times"):  # noqa: PT012
        for _ in range(MOST_CHANGES):
            run = acted(acted(run, "pause", on=1), "resume", on=1)
    assert len(acted(run, "roll-back", on=1).model_dump_json()) < 100_000


def test_thumbs_from_before_a_pause_are_not_set_against_those_after_it():
    before = started(stages="50%")
    after = acted(acted(before, "pause", on=1.01), "resume", on=1.02)
    answers = marked(before, "control", 200, on=1, down=0.1)
    answers += marked(after, "candidate", 200, on=1.03, down=0.6)
    assert check_on(after, answers, on=1.04).decision.difference is None


@pytest.mark.parametrize("terms", [{}, {"stages": "50%", "hold": "0"}])
def test_ten_minutes_of_traffic_and_eight_quiet_days_are_held_and_told(terms):
    run = started(**terms)
    answers = as_planned(run, 6000, on=0.005, down=0.2)
    run = steps(run, answers, 2.5, 8, 8.5)
    assert (run.state, len(run.history)) == ("running", 1)
    assert "has stopped getting answers. A side has had no answer" in said(run)


def test_quiet_weekends_count_towards_nothing_and_tell_nobody():
    run = started(stages="50%")
    answers = daily(run, 600, days=[0, 1, 2, 3, 4, 7, 8], down=0.2)
    assert outlook(run, answers, on=7.4) == "firstWeek"
    check = check_on(run, answers, on=9)
    assert [outlook_by(run, check, on) for on in (8.9, 9)] == ["firstWeek", "noWorse"]


def test_a_day_on_which_only_control_had_answers_does_not_count():
    run = started(stages="50%,60%")
    answers = daily(run, 2000, days=[0]) + marked(run, "control", 20, on=1.5)
    assert outlook(run, answers, on=2.4) == "quietDays"


def test_a_guardrail_that_looks_worse_than_the_margin_holds_the_stage():
    run = started()
    control = [one for on in (0.5, 1.5) for one in marked(run, "control", 450, on=on, failing=0.1)]
    for rate, expected in ((0.14, "stagePassed"), (0.16, "looksWorse")):
        ours = [
            one for on in (0.5, 1.5) for one in marked(run, "candidate", 50, on=on, failing=rate)
        ]
        assert outlook(run, control + ours, on=2) == expected


def test_harm_that_has_just_begun_delays_the_keep():
    run = started(stages="50%")
    assert outlook_by(run, standings.check("week"), on=7) == "noWorse"
    assert outlook_by(run, standings.check("turning"), on=7) == "looksWorse"


def test_a_cost_that_looks_too_high_delays_the_keep_but_not_a_stage():
    def answers_of(run):
        spread = [
            marked(run, "candidate", 100, on=on + 0.5, down=0, cost_usd=0.0) for on in range(7)
        ]
        dear = [
            one._replace(turn=one.turn._replace(cost_usd=share(0.05, 0.8, 0.0)(place)))
            for some in spread
            for place, one in enumerate(some)
        ]
        return dear + [
            a for on in range(7) for a in marked(run, "control", 100, on=on + 0.5, down=0)
        ]

    run, unlimited = started(stages="50%"), started(stages="50%", maxCost="off")
    check = check_on(run, answers_of(run), on=7)
    assert outlook_by(started(stages="50%,60%"), check, on=7) == "stagePassed"
    assert outlook_by(run, check, on=7) == "unproven"
    assert outlook(unlimited, answers_of(unlimited), on=7) == "noWorse"


def test_a_candidate_with_no_price_is_not_kept_and_that_is_told_early():
    run = started(stages="50%")
    answers = daily(run, 600, days=range(7), down=0.2, candidate={"cost_usd": None})
    run = step(stepped(run, standings.check("unpriced"), day(1)), answers, on=7)
    assert run.state == "running"
    assert "Only one side's answers record: cost." in said(run)


def test_failures_before_choose_do_not_switch_the_guardrail_off():
    run = started(stages="50%")
    early = given(None, 900, days=[29.5], outcome="error")
    assert outlook(run, early + daily(run, 600, days=[0], failing=0.3), on=1) == "guardrail"


def test_a_keep_over_a_breach_needs_force_even_if_the_figures_were_lost():
    run = started(stages="50%")
    check = standings.check("breach")
    ended = stepped(run, check, day(1))
    for before, known, cause in (
        (run, check, "30% of 200 answers failed"),
        (ended, check, "30% of 200 answers failed"),
        (ended, None, "It breached a guardrail"),
    ):
        with pytest.raises(Conflict, match=f"{cause}.*--force"):
            acted(before, "keep", on=2, check=known)
        forced = acted(before, "keep", on=2, check=known, force=True)
        assert (forced.state, forced.holdout) == ("kept", None)
