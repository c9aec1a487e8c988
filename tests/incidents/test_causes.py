"""The cause that an incident names."""

from tests.support.answers import rated, watch_on
from tests.support.watched import LATELY, causes, changed, steady, thumbs


def sentence_of(checked):
    (incident,) = checked.incidents
    return incident.sentence


def test_a_small_variant_is_named_whatever_its_letter_case():
    answers = steady(0.16, n=90, variant="control") + changed(0.16, 0.65, n=20, variant="Terse")
    opened = watch_on(answers)
    assert causes(opened) == [("variant", "Terse")]
    respelt = answers + thumbs(0.65, [1], n=900, variant="TERSE")
    assert watch_on(respelt, known=opened.tracked).tracked == opened.tracked


def test_a_drop_that_is_everywhere_has_no_cause():
    answers = [
        one
        for agent in "ab"
        for model in "xy"
        for one in changed(0.2, 0.45, n=25, agent=agent, model=model)
    ]
    checked = watch_on(answers)
    assert causes(checked) == [None]
    assert "No one model, agent, app version or other known cause explains it." in sentence_of(
        checked
    )


def test_a_model_is_not_blamed_for_the_agent_that_mostly_uses_it():
    answers = changed(0.2, 0.5, n=40, agent="bad", model="x")
    answers += changed(0.2, 0.5, n=10, agent="bad", model="y")
    answers += steady(n=15, agent="fine", model="x") + steady(n=40, agent="fine", model="y")
    checked = watch_on(answers)
    assert (causes(checked), checked.incidents[0].alike) == ([("agent", "bad")], [])


def test_two_that_always_go_together_cannot_be_told_apart():
    answers = steady(model="large", variant="a") + changed(0.2, 0.6, model="small", variant="b")
    assert 'are model "small" and variant "b", which cannot be told apart.' in sentence_of(
        watch_on(answers)
    )


def test_a_tool_that_breaks_on_the_day_of_a_release_is_blamed_and_the_release_is_not():
    answers = thumbs(days=range(3, 32), n=100, app_version="1", tool_errors=0)
    answers += thumbs(0.7, days=range(3, 32), n=3, app_version="1", tool_errors=1)
    for release, n in (("1", 15), ("2", 50)):
        answers += thumbs(days=(1, 2), n=n, app_version=release, tool_errors=0)
        answers += thumbs(0.7, days=(1, 2), n=n, app_version=release, tool_errors=2)

    checked = watch_on(answers)

    assert causes(checked) == [("toolErrors",)]
    assert "since about 2026-06-28 14:00" in sentence_of(checked)
    assert 'The start of app version "2" only coincides with this' in sentence_of(checked)


def test_tool_errors_that_gather_in_one_arm_name_both():
    answers = steady(agent="writing", tool_errors=0) + thumbs(agent="research", tool_errors=0)
    answers += thumbs(days=LATELY, n=15, agent="research", tool_errors=0)
    answers += thumbs(0.7, LATELY, n=35, agent="research", tool_errors=1)
    checked = watch_on(answers)
    assert causes(checked) == [("agent", "research", "toolErrors")]
    assert 'tool errors, which gather in agent "research".' in sentence_of(checked)


def test_tool_errors_that_were_always_rated_badly_are_not_blamed_for_a_drop_everywhere():
    answers = changed(0.15, 0.35, n=90, tool_errors=0) + changed(0.6, 0.8, n=20, tool_errors=1)
    assert causes(watch_on(answers)) == [None]


def test_a_release_that_nothing_ran_beside_only_coincides():
    answers = thumbs(days=range(3, 32), app_version="1") + thumbs(0.6, (1, 2), app_version="2")
    checked = watch_on(answers)
    assert (causes(checked), checked.incidents[0].coincides_with[0].arm) == ([None], "2")


def test_nor_is_one_blamed_for_replacing_another_in_the_middle_of_a_busy_hour():
    answers = thumbs(days=range(3, 32), app_version="1")
    answers += rated(400, 0.2, days_ago=1.91, app_version="1")
    answers += thumbs(0.6, (1, 2), n=400, app_version="2")
    assert causes(watch_on(answers)) == [None]


def test_more_hard_work_is_said_to_be_that():
    answers = thumbs(0.1, n=80, agent="easy") + thumbs(0.1, LATELY, n=30, agent="easy")
    answers += thumbs(0.5, n=20, agent="hard") + thumbs(0.5, LATELY, n=70, agent="hard")
    checked = watch_on(answers)
    assert (causes(checked), checked.incidents[0].kind) == ([None], "mix")
    assert (
        'The mix of work changed, and no part of it got worse. There is more of agent "hard"'
    ) in sentence_of(checked)
    assert watch_on(answers, known=checked.tracked).tracked == checked.tracked


def test_a_new_model_that_was_only_given_the_hard_work_is_no_incident():
    answers = steady(0.1, n=80, agent="easy", model="old") + thumbs(0.5, agent="hard", model="old")
    checked = watch_on(answers + thumbs(0.5, LATELY, agent="hard", model="new"))
    assert (checked.series > 0, checked.incidents) == (True, [])


def test_two_drops_at_once_are_two_incidents():
    rates = {"a": 0.7, "b": 0.5, "c": 0.2, "d": 0.2, "e": 0.2, "f": 0.2}
    answers = [one for agent, rate in rates.items() for one in changed(0.2, rate, agent=agent)]
    assert causes(watch_on(answers)) == [("agent", "a"), ("agent", "b")]
