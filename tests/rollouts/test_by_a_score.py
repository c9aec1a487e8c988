"""A run that a score decides, and one that is split by conversation."""

import pytest
from pydantic import BaseModel

from response_feedback.rollouts.check import Check
from response_feedback.rollouts.models import Rollout
from response_feedback.rollouts.step import stepped
from response_feedback.rollouts.store import Checked
from tests.support.rollouts import (
    START,
    acted,
    as_planned,
    check_on,
    day,
    outlook_by,
    said,
    scored,
    started,
    step,
)
from tests.support.scores import judged

BY_SCORE = {"decideBy": "helpful", "splitBy": "conversation", "stages": "50%"}


@pytest.fixture(scope="module")
def good_week():
    run = started(**BY_SCORE)
    return run, check_on(run, scored(run, 800, days=range(7)), on=7)


def test_it_is_kept_after_a_week_and_the_message_says_what_decided(good_week):
    assert outlook_by(*good_week, on=6.9) == "firstWeek"
    kept = stepped(*good_week, day(7))
    assert (kept.state, kept.share_at(day(8))) == ("kept", 0.9)
    for sentence in (
        "90% of conversations now get the candidate.",
        "The score helpful decided.",
        "Answers that it failed got 67% down, and those that it passed 12%.",
        "Thumbs alone cannot tell yet",
        "saves $0.0200 an answer",
    ):
        assert sentence in said(kept)


def test_a_useless_judge_is_refused_its_keep_and_somebody_is_told_once():
    run = started(**BY_SCORE)
    check = check_on(run, scored(run, 2000, days=range(7), agrees=False), on=7)
    run = stepped(stepped(run, check, day(6.9)), check, day(7))
    assert run.state == "running"
    assert "cannot be kept by the score helpful as things stand. The judge has not" in said(run)

    stored = check.model_dump_json(by_alias=False)
    shown = Rollout.of(Checked(run=run, check=Check.model_validate_json(stored)), day(7))
    assert (shown.outlook.code, shown.share) == ("score", 0.5)
    assert [one.code for one in shown.checklist if not one.met] == ["agreement"]


def test_a_score_that_never_comes_is_told_after_a_day_and_thumbs_do_not_keep_it_instead():
    run = started(**BY_SCORE)
    answers = [one for on in range(8) for one in as_planned(run, 500, on=on + 0.5, down=0.2)]
    assert step(run, answers[:500], 0.9).unsent == []
    run = step(run, answers, 8)
    assert (run.state, "has the score helpful." in said(run)) == ("running", True)


def test_a_worse_score_rolls_it_back_before_thumbs_have_vouched():
    run = started(**BY_SCORE)
    run = step(run, scored(run, 2000, days=[0], rated=0.01, candidate={"fails": 0.3}), 1)
    assert (run.state, run.history[-1].reason) == ("rolledBack", "worse")
    assert "The score helpful decided. It is worse than control, by more than" in said(run)
    assert "may still be within the margin" not in said(run)


def test_a_score_that_falls_in_the_holdout_undoes_the_keep(good_week):
    kept = stepped(*good_week, day(7)).model_copy(update={"unsent": []})
    assert step(kept, scored(kept, 3000, days=[8]), 9).state == "kept"
    fallen = scored(kept, 3000, days=[8], rated=0, candidate={"fails": 0.4})
    assert step(kept, fallen, 9).state == "rolledBack"


def test_a_followed_one_should_be_kept_by_a_score_too():
    arms = {"dimension": "variant", "control": "a", "candidate": "b"}
    run = started(decideBy="helpful", **arms)
    answers = [one for arm in "ab" for one in judged(arm, 400, days=[29.5 - n for n in range(7)])]
    assert "should be kept" in said(step(run, answers, 7))


def arms_of(run, user):
    return [run.mark_for(user, START, session_id=f"s{number}").arm for number in range(400)]


def test_each_conversation_is_drawn_once_and_a_higher_share_only_adds_to_the_candidates():
    run = started(splitBy="conversation")
    first, later = arms_of(run, "u"), arms_of(acted(run, "advance", 0), "u")
    assert 25 < first.count("candidate") < 55 < 75 < later.count("candidate") < 125
    assert ("candidate", "control") not in zip(first, later, strict=True)
    assert first == arms_of(run, "u") != arms_of(run, "another with the same session ids")
    assert len(set(arms_of(started(), "u"))) == 1


def test_with_no_session_id_it_is_control_on_neither_side_until_it_is_kept():
    run = started(splitBy="conversation", stages="90%")
    assert run.mark_for("u", START) is None
    assert acted(run, "keep", 1).mark_for("u", day(2)).arm == "kept"
    assert acted(run, "pause", 1).mark_for("u", day(1), session_id="s") is None


def test_an_app_that_cannot_split_by_conversation_reads_no_share_and_so_marks_no_side():
    class AsAnOldAppReadsIt(BaseModel):
        share: float | None

    def share_of(run):
        return AsAnOldAppReadsIt.model_validate_json(run.model_dump_json(by_alias=False)).share

    run = started(splitBy="conversation")
    resumed = acted(acted(run, "pause", 1), "resume", 2)
    shares = map(share_of, (run, acted(run, "advance", 1), resumed, acted(run, "keep", 1)))
    assert list(shares) == [None, None, None, 1]
    assert (resumed.share_at(day(2)), resumed.history[-1].share) == (0.1, 0.1)
