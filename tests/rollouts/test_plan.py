import pytest

from response_feedback.rollouts.history import COLUMNS_FOR_A_PLAN, LOOKS_BACK, History, history_of
from response_feedback.rollouts.plan import plan_for
from response_feedback.rollouts.terms import question_on
from response_feedback_cli.plan_text import how_to_start
from tests.support.answers import DEPLOYMENT, NOW, failing, given
from tests.support.relation import engine_with, loaded_at
from tests.support.rollouts import started
from tests.support.scores import has_failed, judged, unscored

pytestmark = pytest.mark.slow


def history_from(answers, **terms):
    question = question_on(started(**terms).terms, NOW - LOOKS_BACK, DEPLOYMENT)
    question = question.model_copy(update={"more_columns": COLUMNS_FOR_A_PLAN})
    with engine_with(answers) as engine:
        return history_of(question, loaded_at(NOW, engine, question), NOW, 20)


@pytest.fixture(scope="module")
def everyone_new():
    return history_from(given("a", 100, days=range(1, 28), down=0.2))


def plan(history, days=None, **terms):
    return plan_for(started(**terms).terms, history, days, NOW, 20)


def planned(answers, **terms):
    return plan(history_from(answers, **terms), **terms)


def objection(found):
    (only,) = found.objections
    return only.sentence


def a_small_app(users=400, rated=0.03, **judge):
    """It has 1,500 answers a day, from the same people."""
    answers = judged("a", 1500, days=range(1, 8), rated=rated, **judge)
    return [one._replace(user=number * 7919 % 10007 % users) for number, one in enumerate(answers)]


def test_its_suggestions_are_the_least_that_fit(everyone_new):
    found = plan(everyone_new, days=40)
    margin, share = found.margin_to_fit, found.share_to_fit
    assert (
        plan(everyone_new, margin=margin).days <= 40 < plan(everyone_new, margin=margin - 0.5).days
    )
    assert (
        plan(everyone_new, stages=share).days <= 40 < plan(everyone_new, stages=share - 0.05).days
    )


def test_the_same_people_coming_back_take_longer_unless_conversations_are_split(everyone_new):
    regulars = history_from(
        [
            one._replace(
                user=number % 900, is_down=(number % 900 if number % 4 else number // 4) % 5 == 0
            )
            for number, one in enumerate(given("a", 100, days=range(1, 28), down=0.2))
        ]
    )
    usual = plan(everyone_new, margin=7, stages="50%").days
    by_user, by_conversation = plan(regulars, margin=7, stages="50%").ways
    assert by_conversation.days < 1.2 * usual < 1.5 * usual < by_user.days


def test_it_warns_of_a_run_that_would_not_finish(everyone_new):
    assert (plan(everyone_new).warnings, plan(everyone_new).objections) == ([], [])
    assert "unlikely" in plan(everyone_new, margin=2).warnings[0].sentence
    assert "cannot" in plan(History(), hold="25d").warnings[0].sentence


def test_with_too_few_thumbs_it_gives_no_figure_and_refuses_nothing():
    found = planned(given("a", 30, down=0.2))
    assert (found.days, found.margin_to_fit, found.basis, found.warnings) == (None, None, None, [])
    assert (found.objections, "too few to say how long" in found.summary) == ([], True)


def test_one_slow_day_refuses_nothing():
    found = planned(given("a", 45, days=[0.5], down=0.2), margin=2)
    assert ([one.code for one in found.warnings], found.objections) == (["tooSlow"], [])


def test_a_thumb_a_day_is_a_pace_and_not_a_short_history():
    found = planned(
        [*given("a", 100, days=range(1, 28)), *given("a", 1, days=range(1, 28), down=0)]
    )
    assert "A judge's score on every answer can decide far sooner" in objection(found)
    assert how_to_start(found) == "To start it anyway, give `--force`."


def test_it_gives_every_way_and_offers_the_quickest_in_place_of_one_that_cannot_finish():
    found = planned(a_small_app(rated=0.02))
    days = {(one.decide_by, one.split_by): one.days for one in found.ways}
    assert list(days) == [
        (by, split) for by in (None, "helpful") for split in ("user", "conversation")
    ]
    assert days["helpful", "conversation"] == 7 < 60 < days[None, "conversation"]
    assert found.quickest.decide_by == "helpful"
    assert "by the score helpful, split by user, it would need about 7 days" in objection(found)
    assert "--" not in found.model_dump_json()
    assert "give `--decide-by helpful --split-by user`" in how_to_start(found)
    assert planned(a_small_app(), decideBy="helpful").objections == []


def test_too_few_users_for_a_stage_are_offered_a_split_by_conversation():
    found = planned(a_small_app(users=60), decideBy="helpful")
    assert (found.days, found.ways[0].slowest) == (None, "stages")
    assert "`--decide-by helpful --split-by conversation`" in how_to_start(found)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        (lambda: a_small_app(agrees=False), "has not been shown to agree"),
        (lambda: unscored(a_small_app(), has_failed), "hardly varies"),
        (lambda: unscored(a_small_app(), lambda one: one.is_down is None), "on rated answers"),
    ],
)
def test_a_score_that_could_not_keep_it_is_never_offered(answers, cause):
    found = planned(answers(), decideBy="helpful")
    assert (found.quickest.decide_by, found.days, found.margin_to_fit) == (None, None, None)
    assert cause in objection(found)


def test_it_waits_for_thumbs_to_vouch_unless_the_score_is_trusted():
    history = history_from(a_small_app(rated=0.002), decideBy="helpful")
    found = plan(history, decideBy="helpful")
    assert (found.ways[0].slowest, found.days) == ("agreement", 41)  # 123 more, at 3 a day.
    assert plan(history, decideBy="helpful", trustScore="true").days == 7


def test_it_waits_for_the_slowest_guardrail():
    answers = judged("a", 300, days=range(1, 8), fails=0.02, rated=0, outcome=failing(0.5))
    found = planned(answers, decideBy="helpful", trustScore="true")
    assert (found.ways[0].slowest, found.days > 10) == ("guardrails", True)


def test_a_score_that_nobody_has_sent_starts_with_a_warning():
    found = planned(a_small_app(), decideBy="helpfull")
    assert (found.days, found.objections) == (None, [])
    assert "The quickest way that can be planned is" in found.sentence
    assert found.warnings[0].sentence.endswith("has the score helpfull. Some have helpful.")
