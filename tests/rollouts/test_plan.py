import pytest

from response_feedback.rollouts.pace import LOOKS_BACK, pace_of
from response_feedback.rollouts.plan import plan_for
from response_feedback.rollouts.terms import question_on
from tests.support.answers import DEPLOYMENT, NOW, given
from tests.support.relation import engine_with, loaded_at
from tests.support.rollouts import started

pytestmark = pytest.mark.slow


def pace_from(answers):
    question = question_on(started().terms, NOW - LOOKS_BACK, DEPLOYMENT)
    with engine_with(answers) as engine:
        return pace_of(question, loaded_at(NOW, engine, question), NOW, 20)


@pytest.fixture(scope="module")
def everyone_new():
    return pace_from(given("a", 100, days=range(1, 28), down=0.2))


def plan(pace, days=None, **terms):
    return plan_for(started(**terms).terms, pace, days, NOW, 20)


def test_its_suggestions_are_the_least_that_fit(everyone_new):
    found = plan(everyone_new, days=30)
    margin, share = found.margin_to_fit, found.share_to_fit
    assert (
        plan(everyone_new, margin=margin).days <= 30 < plan(everyone_new, margin=margin - 0.5).days
    )
    assert (
        plan(everyone_new, stages=share).days <= 30 < plan(everyone_new, stages=share - 0.05).days
    )


def test_the_same_people_coming_back_take_longer(everyone_new):
    regulars = [
        one._replace(
            user=number % 900, is_down=(number % 900 if number % 4 else number // 4) % 5 == 0
        )
        for number, one in enumerate(given("a", 100, days=range(1, 28), down=0.2))
    ]
    assert plan(pace_from(regulars), margin=7).days > 1.5 * plan(everyone_new, margin=7).days


def test_it_warns_of_a_run_that_would_not_finish(everyone_new):
    assert plan(everyone_new).warnings == []
    assert "unlikely" in plan(everyone_new, margin=2).warnings[0].sentence
    assert "cannot" in plan(None, hold="25d").warnings[0].sentence


def test_with_too_few_thumbs_it_gives_no_figure():
    found = plan(pace_from(given("a", 30, down=0.2)))
    assert (found.days, found.margin_to_fit, found.basis, found.warnings) == (None, None, None, [])
