"""A score as a measure, and as what decides."""

import pytest

from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.assemble import report_on
from response_feedback.analysis.sums.scores import Agreements
from response_feedback.api.inputs import validated
from response_feedback.errors import InvalidInput
from tests.support.answers import (
    DEPLOYMENT,
    NOW,
    asked,
    failing,
    finding_on,
    given,
    verdicts_on,
)
from tests.support.relation import engine_with, loaded_at
from tests.support.scores import has_failed, judged, unscored

N = 2000
ARMS = {"dimension": "variant", "control": "a", "candidate": "b", "from": "2026-06-20"}


def decided(answers, **query):
    question = asked(DecisionQuestion, **ARMS | {"decideBy": "helpful"} | query)
    with engine_with(answers) as engine:
        return decide(question, loaded_at(NOW, engine, question), NOW, 20)


def agreement_on(answers):
    """Only that decision's agreement."""
    question = asked(DecisionQuestion, **ARMS, decideBy="helpful")
    with engine_with(answers) as engine:
        loaded = loaded_at(NOW, engine, question)
        return Agreements(loaded)[loaded.answers.scores.deciding]


def missing(decision):
    return [one.code for one in decision.missing]


def with_thumbs(answers, is_down):
    return [
        one if one.is_down is None else one._replace(is_down=is_down(place, one))
        for place, one in enumerate(answers)
    ]


def with_scores(answers, names):
    columns = {"answer_scores": " ".join(f"{name}=1" for name in names)}
    return [one._replace(columns=columns) for one in answers]


def test_a_judge_that_thumbs_vouch_for_keeps_what_they_alone_cannot():
    answers = [*judged("a", N), *judged("b", N)]
    decision = decided(answers)
    assert (decision.decision, decision.decided_by, missing(decision)) == ("keep", "score", [])
    assert (decision.agreement.status, decision.agreement.n) == ("shown", 400)
    assert decision.sentence.startswith(
        'Keep "b". The score helpful decided. It is no worse than "a", within the margin of 5 '
        "points: a mean of 85.0% (n=2,000) against 85.0% (n=2,000), a difference of +0.0 points"
    )
    assert "Answers that it failed got 60% down, and those that it passed 13%." in decision.sentence
    assert "Thumbs alone cannot tell yet: 20.0% down (n=200) against" in decision.sentence
    assert {one.decision for one in decision.history[:-1]} == {"wait"}

    by_thumbs = decided(answers, decideBy="Thumbs")
    assert (by_thumbs.decision, by_thumbs.needs, by_thumbs.agreement) == ("wait", [], None)
    assert [one.verdict for one in by_thumbs.scores] == ["noWorse"]


def test_a_useless_judge_is_refused_its_keep_unless_it_is_trusted():
    answers = [*judged("a", N, agrees=False), *judged("b", N, agrees=False)]
    decision = decided(answers)
    assert (decision.decision, decision.agreement.status) == ("wait", "none")
    assert [(one.code, one.needs_a_person) for one in decision.missing] == [("agreement", True)]
    assert "has not been shown to agree with users" in decision.sentence
    assert decision.days_needed is None
    assert decided(answers, trustScore="true").decision == "keep"


def test_agreement_takes_a_hundred_answers_of_the_last_year_whatever_the_window():
    trial = [*judged("a", N, rated=0.02), *judged("b", N, rated=0.02)]
    decision = decided(trial)
    assert (missing(decision), decision.agreement.status) == (["agreement"], "tooFew")
    assert (decision.agreement.n, decision.agreement.correlation) == (80, None)
    assert decision.days_needed == 6  # 64 more, at 80 in the last seven days.

    def with_earlier(days, name="helpful"):
        return agreement_on([*trial, *judged("old", 200, rated=1, days=[days], name=name)])

    within_a_year = with_earlier(360)
    assert (within_a_year.status, within_a_year.n) == ("shown", 280)
    assert with_earlier(370).n == with_earlier(30, "helpful@v0").n == 80


@pytest.mark.parametrize("facts", [{"model": "same"}, {"variant": "a", "model": "other"}])
def test_a_judge_that_only_tells_sides_or_models_apart_does_not_agree(facts):
    worse = {"variant": "b", "n": N, "fails": 0.6, "down": 0.6, "agrees": False} | facts
    better = judged("a", N, fails=0.05, down=0.05, agrees=False, model="same")
    agreement = agreement_on([*better, *judged(**worse)])
    assert agreement.failed.down_rate > 2 * agreement.passed.down_rate
    assert (agreement.status, abs(agreement.correlation) < 0.05) == ("none", True)


def test_one_persons_thumbs_vouch_for_nothing():
    own = judged("old", 300, rated=1, days=[30], user=7)
    agreement = agreement_on([*own, *judged("a", N, rated=0), *judged("b", N, rated=0)])
    assert (agreement.status, agreement.users) == ("tooFew", 1)


def test_a_worse_score_rolls_it_back_with_no_thumb():
    decision = decided([*judged("a", N, rated=0), *judged("b", N, rated=0, fails=0.25)])
    assert (decision.decision, decision.decided_by) == ("rollBack", "score")
    assert decision.scores[0].difference.value == -0.1
    assert "Thumbs alone can say nothing" in decision.sentence
    assert "unknownArm" not in [one.code for one in decision.warnings]


def test_a_score_that_runs_backwards_rolls_nothing_back():
    answers = [*judged("a", N), *judged("b", N, fails=0.25)]
    decision = decided(with_thumbs(answers, lambda place, one: not has_failed(one)))
    assert (decision.decision, decision.agreement.high < 0) == ("wait", True)


def test_thumbs_that_look_worse_hold_it_and_those_that_are_surely_worse_roll_it_back():
    held = decided([*judged("a", N), *judged("b", N, down=0.27)])
    assert (held.decision, missing(held)) == ("wait", ["thumbs"])
    worse = decided([*judged("a", N), *judged("b", N, down=0.45)], trustScore="true")
    assert (worse.decision, worse.decided_by) == ("rollBack", "thumbs")
    assert "The thumbs decided." in worse.sentence


def test_thumbs_that_looked_worse_the_day_before_still_hold_it():
    def with_later_thumbs(days_ago):
        later = [one for arm in "ab" for one in judged(arm, N, days=[days_ago])]
        return decided([*judged("a", N, days=[2]), *judged("b", N, down=0.27, days=[2]), *later])

    assert "Thumbs up to the day before look worse" in with_later_thumbs(0).sentence
    assert with_later_thumbs(1).decision == "keep"


@pytest.mark.parametrize(("down", "decision"), [(0.3, "keep"), (0.9, "wait")])
def test_a_handful_of_thumbs_holds_it_only_if_they_are_telling(down, decision):
    few = {"rated": 0.005, "agrees": False}
    answers = [*judged("a", N, down=0.1, **few), *judged("b", N, down=down, **few)]
    assert decided(answers, trustScore="true").decision == decision


def test_a_guardrail_still_holds_it_or_rolls_it_back():
    def with_failures(rate):
        return decided(
            [*judged("a", N, outcome=failing(0.5)), *judged("b", N, outcome=failing(rate))]
        )

    assert missing(with_failures(0.52)) == ["guardrails"]
    assert with_failures(0.7).decided_by == "guardrail"


def test_a_judge_that_chokes_on_the_candidates_bad_answers_cannot_flatter_it():
    turns = iter([True, False] * N)
    candidate = unscored(judged("b", N, fails=0.25), lambda one: has_failed(one) and next(turns))
    decision = decided([*judged("a", N), *candidate], trustScore="true")
    assert (decision.decision, missing(decision)) == ("wait", ["coverage"])
    assert "not scored equally often: 87.5% (n=2,000) against 100.0%" in decision.sentence
    assert (decision.scores[0].verdict, decision.missing[0].needs_a_person) == ("unclear", True)


def test_a_judge_that_chokes_on_controls_bad_answers_cannot_roll_it_back():
    decision = decided([*unscored(judged("a", N), has_failed), *judged("b", N)])
    assert (decision.decision, decision.scores[0].difference.high < -0.1) == ("wait", True)


def test_a_judge_that_began_after_the_share_changed_is_not_taken_for_uneven():
    before = unscored([*judged("a", 1800, days=[3]), *judged("b", 200, days=[3])])
    assert decided([*before, *judged("a", N), *judged("b", N)]).decision == "keep"


def test_a_score_that_is_sent_only_on_success_keeps_nothing():
    answers = unscored([*judged("a", N), *judged("b", N)], has_failed)
    assert missing(decided(answers, trustScore="true")) == ["variation"]


@pytest.mark.parametrize("fails", [0.15, 0.4])
def test_a_score_on_rated_answers_alone_is_shown_and_never_decides(fails):
    answers = [*judged("a", 6000, rated=0.3), *judged("b", 6000, rated=0.3, fails=fails)]
    decision = decided(unscored(answers, lambda one: one.is_down is None), trustScore="true")
    (score,) = decision.scores
    assert (score.doubts, score.verdict, score.of_control.mean) == (["onlyRated"], "unclear", 0.85)
    assert (decision.decision, "coverage" in missing(decision)) == ("wait", True)


def test_the_hosts_own_judge_is_named_and_never_decides():
    columns = {"scores": "Correctness=0.5"}
    answers = [one._replace(columns=columns) for arm in "ab" for one in given(arm, 30, down=0.2)]
    assert (
        "is the host's, which is only on rated" in decided(answers, decideBy="Correctness").sentence
    )


def test_a_misspelt_score_is_said_to_be_missing_and_does_not_leave_it_to_the_thumbs():
    decision = decided([*judged("a", N, rated=1), *judged("b", N, rated=1)], decideBy="helpfull")
    assert decision.decision == "wait"
    assert "has the score helpfull. Some have helpful." in decision.sentence
    assert "Thumbs alone would keep it" in decision.sentence


def test_versions_are_never_compared_and_the_one_in_use_decides():
    old = {"name": "helpful@v1", "days": [3, 4]}
    answers = [*judged("a", N, **old), *judged("b", N, fails=0.3, **old)]
    answers += [one for arm in "ab" for one in judged(arm, N, name="helpful@v2")]
    decision = decided(answers, decideBy=" Helpful ")
    assert (decision.decide_by, decision.decision) == ("helpful@v2", "keep")
    assert [one.code for one in decision.warnings] == ["score"]
    assert decided(answers, decideBy="helpful@V1").decision == "rollBack"

    apart = decided([*judged("a", N, name="helpful@v1"), *judged("b", N, name="helpful@v2")])
    assert (apart.decision, [one.difference for one in apart.scores]) == ("wait", [None, None])


def test_a_graded_score_is_split_at_its_mean_for_the_sentence():
    graded = [
        one._replace(columns={"answer_scores": f"helpful={0.4 if has_failed(one) else 0.9}"})
        for one in [*judged("a", N), *judged("b", N)]
    ]
    sentence = agreement_on(graded).sentence
    assert "scored below 0.825 got 60% down, and those that it scored higher 13%." in sentence


def test_with_too_few_scores_it_says_how_long_it_takes():
    decision = decided([*judged("a", 300, rated=1), *judged("b", 300, rated=1)])
    assert missing(decision) == ["range"]
    assert f"a verdict takes about {decision.days_needed} more day" in decision.sentence


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"decideBy": "was it helpful?"}, "decideBy: must be 1 to 64 letters"),
        ({"trustScore": "true"}, "trustScore goes with decideBy"),
        ({"decideBy": "helpful", "thumbsOnly": "true"}, "not both"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(query, cause):
    with pytest.raises(InvalidInput, match=cause):
        validated(DecisionQuestion.deployed_with(DEPLOYMENT), **ARMS | query)


@pytest.mark.parametrize(("agrees", "verdict"), [(True, "worse"), (False, "unclear")])
def test_a_finding_is_worse_by_a_score_only_if_thumbs_vouch_for_it(agrees, verdict):
    answers = [*judged("a", N, agrees=agrees), *judged("b", N, fails=0.3, agrees=agrees)]
    decision, finding = verdicts_on(answers)
    assert (finding.verdict, finding.worse_by_score) == (verdict, agrees)
    assert "By the score helpful, it is worse: a mean of 70.0% (n=2,000)" in finding.sentence
    assert ("Thumbs have not vouched" in finding.sentence) == (not agrees)
    assert (decision.decision, decision.warnings[-1].code) == ("wait", "score")


def test_an_arm_that_nobody_rated_has_a_finding_by_its_score():
    finding = finding_on([*judged("a", N), *judged("b", N, rated=0)])
    assert finding.sentence.startswith(
        'Variant "b" is set against "a". By the score helpful, it is no worse, within 5 points'
    )


def test_a_report_lists_the_commonest_twenty_and_any_can_decide():
    answers = [*judged("a", 200), *judged("b", 200, fails=0.25)]
    for n, numbers in ((2, range(15)), (2, range(15, 25)), (1, range(25, 30))):
        answers += with_scores(given("a", n), [f"rare{number}" for number in numbers])
    question = asked(Question)
    with engine_with(answers) as engine:
        report = report_on(question, loaded_at(NOW, engine, question), 20)
    first = report.scores[0]
    assert (len(report.scores), first.label, first.mean.value) == (20, "Score helpful", 0.8)
    means = {arm.key: arm.traffic.scores[0].rate.value for arm in report.arms["variant"]}
    assert means == {"a": 0.85, "b": 0.75}
    assert decided(answers, decideBy="rare29").scores[0].of_control.n == 1


def test_a_score_is_judged_the_same_whichever_others_share_its_answers():
    def each(names):
        def entries(place):
            values = {"one": place % 5 > 0, "graded": place % 7 / 8, "gappy": place % 3 > 0}
            has = [name for name in names if place % (4 if name == "gappy" else 9)]
            return " ".join(f"{name}={values[name]:g}" for name in has) or None

        answers = [
            one._replace(columns={"answer_scores": entries(place)})
            for place, one in enumerate([*judged("a", 200), *judged("b", 200)])
        ]
        return {one.name: one for one in decided(answers, decideBy="thumbs").scores}

    assert each(["one", "graded", "gappy"]) == each(["one"]) | each(["graded"]) | each(["gappy"])


def test_a_new_version_is_measured_beside_twenty_commoner_scores_and_its_older_versions():
    answers = with_scores(given("a", 9, days=[9]), [f"name{n}" for n in range(20)])
    answers += [
        one for n in range(1, 6) for one in judged("a", 6 - n, name=f"name0@v{n}", days=[7 - n])
    ]
    found = [one.id.text for one in decided(answers).scores]
    assert (len(found), found[-3:]) == (22, ["name0@v3", "name0@v4", "name0@v5"])
