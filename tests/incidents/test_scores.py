"""What the watch makes of scores, which come late, in versions, or not at all."""

import pytest

from response_feedback.incidents.messages import message_about
from response_feedback.incidents.question import WatchQuestion
from tests.support.answers import asked, failing, given, share, watch_on_every_answer
from tests.support.watched import days_on, states

EARLIER, LATELY, LATER = (4, 8, 9, 10, 15, 16, 17), (1, 2, 3), (0, -1, -2, -3)


def scored(days, fails=0.15, model="a", *, names=("helpful",), n=100, has=None, **facts):
    """Day 1 is the last 24 hours. `has` takes an answer's place, and whether it failed."""
    made = given(model, n, days=[day - 0.1 for day in days], **facts)
    return [
        one._replace(
            columns={"answer_scores": " ".join(f"{name}={int(not bad)}" for name in names)}
        )
        if not has or has(place, bad)
        else one
        for place, one in enumerate(made)
        for bad in [share(fails)(place)]
    ]


def never(_place, _has_failed):
    return False


def statuses(checked):
    return {one.measure: one.status for one in checked.guardrails if "score" in one.measure}


@pytest.fixture(scope="module")
def bad_model():
    answers = scored(EARLIER + LATELY) + scored(LATELY, 0.6, "b")
    return answers, watch_on_every_answer(answers)


def later(bad_model, more, days=4):
    answers, first = bad_model
    return watch_on_every_answer(answers + more, days_on(days), first.tracked)


def test_a_fall_names_its_cause_is_told_as_a_mean_and_raises_no_alarm(bad_model):
    _, checked = bad_model
    (incident,) = checked.incidents
    assert (incident.counts, incident.cause.arm) == ("score:helpful", "b")
    assert (incident.means.recent, incident.means.usual) == (0.4, 0.85)
    assert not incident.raises_alarm
    assert incident.sentence.startswith('The mean helpful score fell for the new model "b", since')
    assert "40.0% (n=300) against 85.0% (n=700)" in incident.sentence
    message = message_about(checked.tracked[0], asked(WatchQuestion), None)
    assert message.subject.startswith("The mean helpful score fell")
    assert statuses(checked) == {"score:helpful": "checked"}


def test_it_stays_one_incident_while_it_lasts_and_ends_when_it_is_mended(bad_model):
    assert states(later(bad_model, scored(LATER) + scored(LATER, 0.6, "b"))) == ["open"]
    (mended,) = later(bad_model, scored(LATER) + scored(LATER, model="b")).incidents
    assert "it is back at 85.0% (n=100), against a baseline of 85.0%" in mended.end_sentence
    assert mended.means.fresh == 0.85
    (withdrawn,) = later(bad_model, scored(LATER)).incidents
    assert (withdrawn.state, withdrawn.was_withdrawn) == ("recovered", True)


def test_a_judge_that_skips_the_bad_answers_or_the_bad_model_shows_no_recovery(bad_model):
    chokes = scored(LATER, 0.6, "b", has=lambda _, has_failed: not has_failed)
    assert states(later(bad_model, scored(LATER) + chokes)) == ["open"]
    week = range(-7, 1)
    unjudged = scored(week) + scored(week, 0.6, "b", has=never)
    assert states(later(bad_model, unjudged, days=8)) == ["noData"]


def test_a_judge_that_stops_is_no_recovery_and_is_said_to_be_behind(bad_model):
    unjudged = scored(LATER, has=never) + scored(LATER, model="b", has=never)
    for days, state in ((2, "open"), (4, "noData")):
        checked = later(bad_model, unjudged, days)
        assert (states(checked), statuses(checked)) == ([state], {"score:helpful": "behind"})


def test_a_harsher_version_is_no_fall_and_the_old_ones_incident_ends_with_no_data(bad_model):
    harsher = [one for arm in "ab" for one in scored(LATER, 0.7, arm, names=["helpful@v2"])]
    checked = later(bad_model, harsher)
    assert states(checked) == ["noData"]
    assert statuses(checked) == {"score:helpful@v2": "checked"}


def test_a_sample_that_is_imported_a_day_late_shows_a_fall():
    sample = {"n": 400, "has": lambda place, _: place % 7 == 0}
    answers = scored(EARLIER, **sample) + scored((2, 3), 0.6, **sample)
    (incident,) = watch_on_every_answer(answers + scored([1], n=400, has=never)).incidents
    assert incident.means.recent == pytest.approx(0.4, abs=0.03)


def test_failures_that_are_known_sooner_than_successes_are_no_fall():
    so_far = scored(LATELY, n=300, has=lambda place, has_failed: has_failed or place % 9 == 0)
    checked = watch_on_every_answer(scored(EARLIER) + so_far)
    assert (states(checked), statuses(checked)) == ([], {"score:helpful": "behind"})


def test_harder_work_that_the_judge_is_only_now_given_is_no_fall():
    hard = scored(EARLIER, agent="maths", has=never) + scored(LATELY, 0.6, agent="maths")
    assert not watch_on_every_answer(scored(EARLIER + LATELY, agent="chat") + hard).incidents


def test_a_score_on_rated_answers_only_opens_nothing():
    rated = scored(EARLIER, down=0.2) + scored(LATELY, 0.8, down=0.2)
    checked = watch_on_every_answer(rated + scored(EARLIER + LATELY, n=300, has=never))
    assert (states(checked), statuses(checked)) == ([], {"score:helpful": "onlyRated"})


def test_a_graded_score_is_watched_by_its_mean():
    def graded(days, mean):
        return [
            one._replace(columns={"answer_scores": f"tone={mean + (place % 3 - 1) / 10:g}"})
            for place, one in enumerate(scored(days))
        ]

    (incident,) = watch_on_every_answer(graded(EARLIER, 0.8) + graded(LATELY, 0.5)).incidents
    assert (incident.means.recent, incident.means.usual) == pytest.approx((0.5, 0.8), abs=0.01)


def test_one_fault_is_one_incident_and_a_score_never_hides_the_alarm():
    both = {"names": ["helpful", "resolved"]}
    usual = scored(EARLIER, outcome=failing(0.01), **both)
    first = watch_on_every_answer(usual + scored(LATELY, 0.6, outcome=failing(0.01), **both))
    (incident,) = first.incidents
    assert incident.sentence.endswith("Also, the mean resolved score fell.")
    outage = usual + scored(LATELY, 0.6, outcome=failing(0.5), **both)
    then = watch_on_every_answer(outage, known=first.tracked)
    assert [one.counts for one in then.incidents if one.raises_alarm] == ["failed"]


def test_scores_share_one_error_rate():
    def falls(names):
        others = [
            one._replace(columns={"answer_scores": " ".join(f"{name}=1" for name in names)})
            for one in scored([1], n=1 if names else 0)
        ]
        return watch_on_every_answer(scored(EARLIER) + scored(LATELY, 0.28) + others).incidents

    assert falls([])
    assert not falls([f"other-{number}" for number in range(7)])
