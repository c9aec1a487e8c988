"""A rollout says what happened to it, why, and what to do, in every state."""

import re

import pytest

from response_feedback.analysis.cautions import BEFORE_AFTER
from response_feedback.analysis.models import Caution
from response_feedback.errors import Conflict
from response_feedback.rollouts.models import Rollout
from response_feedback.rollouts.standing.models import Lead
from response_feedback.rollouts.store import Checked
from response_feedback.rollouts.wording import hold_words
from tests.support.rollouts import acted, day, said
from tests.support.standings import STATES, check, shown

pytestmark = pytest.mark.slow

TRYING, WAITING = "Trying small on 50% of users", "Waiting for answers"
KEPT, ROLLED_BACK = "small was kept", "small was rolled back"
NOTHING = "Nothing needs doing"
# A state's headline and tone, and a part of its reason and of its advice.
SAID = {
    "just started": (WAITING, "waiting", "just begun, on 10% of users", NOTHING),
    "no answers yet": (WAITING, "waiting", "no answer has been counted", NOTHING),
    "no scores yet": (WAITING, "waiting", "no answer has been counted", NOTHING),
    "no answers for a day": ("No answers are arriving", "attention", "over a day", "calls choose"),
    "no answers or scores for a day": ("No answers are arriving", "attention", "day", "choose"),
    "no answers or scores for days": ("No answers are arriving", "attention", "day", "choose"),
    "filter matches nothing": ("No answers are arriving", "attention", '"helper"', "spelling"),
    "stage just begun": (WAITING, "waiting", "Stage 2 has just begun, on 25%", NOTHING),
    "in its hold": ("Trying small on 10% of users", "waiting", "for 3 days", NOTHING),
    "too few answers": (TRYING, "waiting", "100 answers from 20 users", NOTHING),
    "too few days": (TRYING, "waiting", "100 answers", "cannot finish by its last day"),
    "quiet days": (TRYING, "waiting", "both sides have had answers there", NOTHING),
    "silent": ("A side has stopped getting answers", "attention", "no answer since", "Check"),
    "split in its first hours": (
        "Trying the candidate on 50% of users",
        "waiting",
        "2 days",
        NOTHING,
    ),
    "wrong split": ("The candidate is held by a wrong split", "attention", "0% of", "Check"),
    "one-sided guardrail": (
        "The candidate cannot be kept as things stand",
        "attention",
        "Cost",
        "prices",
    ),
    "leaning to harm": (TRYING, "waiting", "24% of 200 thumbs", NOTHING),
    "first week": (TRYING, "waiting", "seven days", NOTHING),
    "turning": (TRYING, "waiting", "In the last 6 hours, 10% of 100 answers failed", NOTHING),
    "unread": (TRYING, "waiting", "cannot be read", "If this lasts"),
    "untested": ("small is no longer what the app offers", "attention", "never tested", "Put"),
    "useless judge": (
        "The candidate cannot be kept as things stand",
        "attention",
        "judge",
        "Improve",
    ),
    "paused": ("small is paused", "attention", "everyone gets control", "Resume it"),
    "resumed": (TRYING, "waiting", "since it was last changed", NOTHING),
    "lapsed": ("small cannot be judged", "attention", "everyone gets control", "log"),
    "figures not saved": ("small has no new figures", "attention", "no new figures since", "log"),
    "advises a stage": ("small is ready for its next stage", "attention", "Stage 1", "to 25%"),
    "advises a keep": ("small should be kept", "attention", "10% of 1,400 thumbs", "Keep it"),
    "advises a roll-back": ("small should be rolled back", "attention", "6 hours", "Roll it back"),
    "advised, and paused": ("small is paused", "attention", "30% of 200 answers", "Roll it back"),
    "advises, out of time": ("small has run out of time", "attention", "1 day ran", "Roll it back"),
    "followed, misspelt": ("A side has had no answers", "attention", 'variant "B"', "spelling"),
    "followed, unwatched": ("B has no new figures", "attention", "no new figures since", "log"),
    "followed, to keep": ("B should be kept", "attention", "2% of 800", "Give everyone B"),
    "followed, long ago": ("B should be kept", "good", "2% of 800", "Give everyone B"),
    "in its holdout": (KEPT, "good", "10% of 1,400 thumbs", "10% of users stay on large"),
    "holdout unwatched": (KEPT, "attention", "no new figures since", "log"),
    "after its holdout": (KEPT, "good", "10% of 1,400 thumbs", "everyone gets small"),
    "kept, figures lost": (KEPT, "good", "could not be saved", NOTHING),
    "kept by hand": (f"{KEPT} by hand", "neutral", "before the figures had shown", "no proof"),
    "kept over a breach": (f"{KEPT} by hand", "bad", "despite harm. 30% of 200", "Roll it back"),
    "kept over its holdout": (f"{KEPT} by hand", "bad", "breached a guardrail", "Roll it back"),
    "kept over a swap": (f"{KEPT} by hand", "neutral", "untested model", "Watch"),
    "rated worse": (ROLLED_BACK, "bad", "60% of 200 thumbs were down", "everyone gets large"),
    "scored worse": ("The candidate was rolled back", "bad", "scored 50% on helpful", NOTHING),
    "breached": (ROLLED_BACK, "bad", "30% of 200 answers failed", NOTHING),
    "breached in 24 hours": (ROLLED_BACK, "bad", "In the last 24 hours, 13% of 230", NOTHING),
    "breached in 6 hours": (ROLLED_BACK, "bad", "In the last 6 hours, 100% of 30", NOTHING),
    "breached, figures lost": (ROLLED_BACK, "bad", "could not be saved", NOTHING),
    "swapped": (ROLLED_BACK, "bad", "put tiny in the candidate's place", "start it again"),
    "harm in its holdout": (ROLLED_BACK, "bad", "After it was kept, 50% of 360", NOTHING),
    "rolled back by hand": (f"{ROLLED_BACK} by hand", "neutral", "before the figures", NOTHING),
    "rolled back, though good": (f"{ROLLED_BACK} by hand", "neutral", "showed no harm", NOTHING),
    "rolled back after its keep": (f"{ROLLED_BACK} by hand", "neutral", "had been kept", NOTHING),
    "undecided": ("small ended undecided", "neutral", "2 days ran out before it was sure", "again"),
    "undecided, no answers": ("The candidate ended undecided", "neutral", "no answers", "again"),
    "undecided, by its judge": ("The candidate ended undecided", "neutral", "the judge", "mended"),
    "earlier run": ("In run 1, small was kept", "neutral", "10% of 1,400 thumbs", "a later run"),
}
NOT_PLAIN = r"points|\(|--|\b1 (hours|days|users|answers)|same stage|\bWait\b"


@pytest.mark.parametrize("state", STATES)
def test_it_says_what_happened_why_and_what_to_do(state):
    rollout, (headline, tone, reason, advice) = shown(state), SAID[state]
    assert (rollout.headline, rollout.tone) == (headline, tone)
    assert reason in rollout.reason
    assert advice in rollout.advice
    lines = rollout.reason, rollout.advice, *(one.sentence for one in rollout.checklist)
    assert [one for one in lines if len(one) > 140 or re.search(NOT_PLAIN, one)] == []
    assert "same stage" not in rollout.model_dump_json()


@pytest.mark.parametrize("state", STATES)
def test_the_checklist_is_all_met_just_when_the_step_would_keep_it(state):
    rollout = shown(state)
    assert bool(rollout.checklist) == (rollout.state not in ("kept", "rolledBack"))
    if rollout.checklist:
        would_keep = bool(rollout.outlook) and rollout.outlook.code == "noWorse"
        assert all(one.met for one in rollout.checklist) == would_keep
    if any(one.needs_a_person for one in rollout.checklist):
        assert (rollout.tone, rollout.days_to_go) == ("attention", None)


@pytest.mark.parametrize(
    ("state", "unmet", "for_a_person"),
    [
        ("first week", "week", ""),
        ("turning", "guardrails", ""),
        ("advises a roll-back", "guardrails", ""),
        ("in its hold", "stages week range guardrails", ""),
        ("paused", "running answers split week range guardrails", "running"),
        ("useless judge", "stages week agreement", "agreement"),
        ("no scores yet", "stages answers split week range guardrails agreement thumbs", ""),
        ("followed, misspelt", "answers week range guardrails", "answers"),
        ("undecided", "week range guardrails", ""),
    ],
)
def test_the_checklist_has_all_that_is_missing(state, unmet, for_a_person):
    checklist = shown(state).checklist
    assert [one.code for one in checklist if not one.met] == unmet.split()
    assert [one.code for one in checklist if one.needs_a_person] == for_a_person.split()


def test_the_days_to_go_are_those_of_what_takes_longest():
    assert shown("first week").days_to_go == 2
    assert shown("in its hold").days_to_go == 1 + 3 + 3
    assert shown("too few answers").days_to_go == check("few").decision.days_needed > 7


def test_the_days_allow_for_the_larger_shares_to_come():
    days = {one.code: one.days_to_go for one in shown("in its hold").checklist}
    assert days["range"] < check("staged").decision.days_needed


def test_the_days_to_a_roll_back_are_not_given_as_days_to_a_keep():
    assert check("leaning").decision.days_needed
    assert shown("leaning to harm").days_to_go is None


@pytest.mark.parametrize(
    ("state", "lead"),
    [
        ("no answers yet", None),
        ("in its holdout", Lead(measure="down")),
        ("scored worse", Lead(measure="score:helpful")),
        ("one-sided guardrail", Lead(measure="cost")),
        ("turning", Lead(measure="failed", hours=6)),
        ("breached in 24 hours", Lead(measure="failed", hours=24)),
        ("harm in its holdout", Lead(measure="failed", figures="holdout")),
        ("breached, figures lost", None),
        ("swapped", None),
    ],
)
def test_the_lead_is_the_measure_that_the_reason_is_about(state, lead):
    assert shown(state).lead == lead


def test_the_sides_are_named_by_their_models_or_their_arms():
    states = "in its holdout", "followed, to keep", "just started"
    assert [tuple(dict(shown(one).sides).values()) for one in states] == [
        ("small", "large"),
        ("B", "a"),
        ("the candidate", "control"),
    ]


@pytest.mark.parametrize(
    "state", ["no answers yet", "no scores yet", "no answers for a day", "filter matches nothing"]
)
def test_having_no_answers_brings_no_warning(state):
    checked, _ = STATES[state]()
    assert checked.check.decision.warnings
    assert shown(state).decision.warnings == []


def test_a_wrong_split_is_not_shown_in_a_stages_first_hours():
    early, later = shown("split in its first hours"), shown("wrong split")
    assert (early.stage_traffic.wrong_split, bool(later.stage_traffic.wrong_split)) == (None, True)


def test_a_score_is_not_blamed_where_there_are_no_answers():
    checked, _ = STATES["no answers or scores for a day"]()
    assert checked.run.unsent == []
    checked, _ = STATES["no answers or scores for days"]()
    assert "Check that the app calls choose" in said(checked.run)


def test_dollars_at_todays_share_follow_a_new_stage():
    saving = shown("stage just begun").decision.saving
    assert saving.per_month_usd == pytest.approx(0.25 * saving.per_month_if_all_usd)


@pytest.mark.parametrize(
    ("state", "evidence"),
    [
        ("breached", "It breached a guardrail. 30% of 200"),
        ("breached in 6 hours", "It breached a guardrail. In the last 6 hours"),
        ("breached, figures lost", "It breached a guardrail"),
        ("advises a roll-back", "In the last 6 hours"),
        ("advised, and paused", "30% of 200"),
        ("swapped", "put tiny"),
        ("harm in its holdout", "After it was kept"),
        ("rated worse", "It was found worse. 60% of 200 thumbs"),
        ("scored worse", "It was found worse. 300 answers scored 50%"),
    ],
)
def test_a_keep_against_the_evidence_shows_it_and_needs_force(state, evidence):
    checked, on = STATES[state]()
    assert evidence in shown(state).objection
    with pytest.raises(Conflict, match=evidence):
        acted(checked.run, "keep", on, checked.latest_check)
    assert acted(checked.run, "keep", on, checked.latest_check, force=True).state == "kept"


def test_the_message_of_a_forced_keep_has_the_harm_and_no_bare_saving():
    checked, on = STATES["breached in 6 hours"]()
    kept = acted(checked.run, "keep", on, checked.check, force=True)
    assert "In the last 6 hours, 100% of 30 answers failed" in kept.unsent[-1].body
    assert "saves" not in kept.unsent[-1].body


def test_sides_that_we_draw_are_never_said_to_have_run_at_different_times():
    checked, on = STATES["in its holdout"]()
    warnings = [Caution(code="beforeAfter", sentence=BEFORE_AFTER)]
    decision = checked.check.decision.model_copy(update={"warnings": warnings})
    sparse = checked.check.model_copy(update={"decision": decision})
    assert Rollout.of(Checked(run=checked.run, check=sparse), day(on)).decision.warnings == []


def test_harm_in_a_holdout_is_not_forgotten_after_a_forced_keep():
    checked, on = STATES["kept over its holdout"]()
    with pytest.raises(Conflict, match="had been rolled back, as it breached a guardrail"):
        acted(acted(checked.run, "roll-back", on), "keep", on, checked.check)


@pytest.mark.parametrize("state", ["leaning to harm", "undecided", "rolled back, though good"])
def test_a_keep_that_only_lacks_proof_needs_no_force(state):
    assert shown(state).objection is None


@pytest.mark.parametrize(
    ("hours", "words"),
    [
        (0, "0 minutes"),
        (1 / 120, "30 seconds"),
        (1 / 6, "10 minutes"),
        (1, "1 hour"),
        (1.5, "1.5 hours"),
        (24, "1 day"),
        (25, "25 hours"),
        (48, "2 days"),
    ],
)
def test_a_hold_is_said_as_a_person_would(hours, words):
    assert hold_words(hours) == words
