"""Findings point the right way, and say what stands behind them."""

import pytest

from response_feedback.errors import InvalidInput
from tests.support.answers import findings_on, rated, report_on

ID = "anthropic.claude-haiku-4-5-20251001-v1:0"
ARN = f"arn:aws:bedrock:us-west-2:123456789012:inference-profile/us.{ID}"


def only_finding(answers):
    (finding,) = findings_on(answers)
    return finding


def pairs(report, dimension):
    return {one.arm: one.reference for one in report.findings if one.dimension == dimension}


def test_a_worse_model_with_easier_questions_is_worse_and_the_reversal_is_explained():
    cheap, dear = {"model": "cheap", "cost_usd": 0.01}, {"model": "dear"}
    finding = only_finding(
        rated(1200, 0.18, turn_class="none", **cheap)
        + rated(300, 0.42, turn_class="full", **cheap)
        + rated(300, 0.10, turn_class="none", **dear)
        + rated(1200, 0.34, turn_class="full", **dear)
    )
    assert (finding.arm, finding.reference, finding.verdict) == ("cheap", "dear", "worse")
    assert (finding.difference.value, finding.raw_difference.value) == (0.08, -0.064)
    assert (finding.reversed, finding.within) == (True, ["turnClass", "agent"])
    assert finding.sentence == (
        'Model "cheap" is worse than "dear": 30.0% down (n=1,500) against 22.0% (n=1,500) for the '
        "same turn class and agent, a difference of +8.0 points (+3.6 to +13.2). The raw "
        "difference, -6.4, points the other way, because the two got different kinds of work. "
        'Going back to "dear" would cost $0.0400 a rated answer.'
    )


def test_one_heavy_rater_cannot_turn_a_finding_round():
    finding = only_finding(
        rated(400, 0.1, variant="b")
        + rated(300, 1, variant="b", user="annoyed")
        + rated(900, 0.25, variant="a")
    )
    assert (finding.verdict, finding.reversed_by) == ("better", "heavyRaters")


def test_digests_are_set_against_full_documents_and_plain_chat_is_left_out():
    answers = (
        rated(3000, 0.1, turn_class="none")
        + rated(1500, 0.32, turn_class="full")
        + rated(1500, 0.32, turn_class="digestOnly")
    )
    report = report_on(answers)
    (finding,) = report.findings
    assert (finding.arm, finding.reference, finding.verdict) == ("digestOnly", "full", "noWorse")
    assert report.references["turnClass"] == "none"
    assert set(pairs(report_on(answers, baseline="none"), "turnClass").values()) == {"none"}


def test_a_release_is_not_adjusted_for_the_model_that_it_changed():
    report = report_on(
        rated(300, 0.12, app_version="1.9.0", model="a", days_ago=9)
        + rated(900, 0.26, app_version="1.10.0", model="b", cost_usd=0.1),
        splitAt="2026-06-25",
    )
    found = {one.dimension: one for one in report.findings}
    assert [(found[name].arm, found[name].verdict) for name in ("appVersion", "period")] == [
        ("1.10.0", "worse"),
        ("after", "worse"),
    ]
    assert (found["period"].within, found["period"].saving.per_answer_usd) == ([], -0.05)
    assert "costs an extra $0.0500" in found["period"].sentence


def test_releases_without_version_numbers_go_by_time_and_a_brief_one_is_passed_over():
    days_ago = {"f00d": 20, "beef": 10, "0ddba11": 5, "cafe": 1}
    answers = [
        answer
        for release, days in days_ago.items()
        for answer in rated(
            3 if release == "0ddba11" else 30, 0.2, app_version=release, days_ago=days
        )
    ]
    assert pairs(report_on(answers), "appVersion") == {
        "beef": "f00d",
        "0ddba11": "beef",
        "cafe": "beef",
    }
    assert set(pairs(report_on(answers, baseline="f00d"), "appVersion").values()) == {"f00d"}


def test_the_reference_is_the_dearest_model_that_is_well_used():
    report = report_on(
        rated(2000, 0.3, model="cheap", cost_usd=0.01)
        + rated(300, 0.15, model="dear")
        + rated(30, 0.2, model="rare", cost_usd=9)
    )
    assert pairs(report, "model") == {"cheap": "dear", "rare": "dear"}
    assert (report.findings[0].arm, report.findings[0].verdict) == ("cheap", "worse")


def test_a_cheap_model_that_gets_the_long_questions_is_still_the_cheap_one():
    answers = (
        rated(200, 0.2, model="cheap", turn_class="full", cost_usd=0.10)
        + rated(50, 0.2, model="cheap", turn_class="none", cost_usd=0.01)
        + rated(20, 0.2, model="dear", turn_class="full", cost_usd=0.30)
        + rated(200, 0.2, model="dear", turn_class="none", cost_usd=0.03)
    )
    finding = only_finding(answers)
    assert finding.reference == "dear"
    assert finding.saving.per_answer_usd == (200 * 0.2 + 50 * 0.02) / 250
    assert (finding.saving.basis, finding.saving.per_month_usd) == ("ratedAnswers", None)


def test_the_usual_arm_is_the_reference_even_when_it_is_the_smaller():
    changed = {"agent_switched": True, "calls_since_compaction": 2, "variant": "new"}
    report = report_on(rated(90, 0.2, **changed) + rated(30, 0.2, variant="Control"))
    assert {one.reference for one in report.findings} == {"same agent", "never", "Control"}


def test_a_baseline_that_a_filter_removes_falls_back_with_a_note():
    answers = rated(30, 0.2, model="a", agent="x") + rated(40, 0.2, model="b", agent="y")
    answers += rated(30, 0.2, model="c", agent="y", cost_usd=1)
    report = report_on(answers, baseline="model:a", agent="y")
    assert pairs(report, "model") == {"b": "c"}
    assert report.notes == [
        'The filters leave out the baseline, model "a", so the usual reference is used.'
    ]
    with pytest.raises(InvalidInput, match="baseline"):
        report_on(answers, baseline="typo", agent="y")


def test_arms_that_share_no_stratum_are_not_compared():
    report = report_on(rated(99, 0.1, model="a", agent="x") + rated(90, 0.9, model="b", agent="y"))
    (finding,) = (one for one in report.findings if one.dimension == "model")
    assert (finding.verdict, finding.difference, finding.saving) == ("unclear", None, None)
    assert finding.short.of == "overlap"
    assert "more rated answers with the same turn class, agent and day" in finding.sentence


@pytest.mark.parametrize(
    ("others", "short", "words"),
    [
        (rated(3, 0.3, model="b"), "thumbs", '"b" needs about 17 more thumbs'),
        (rated(60, 0.2, model="b"), "thumbs", '"b" needs about'),
        (rated(90, 0.9, model="b", user="u"), "people", '"b" needs thumbs from more people'),
        (
            [one for n in range(8) for one in rated(30, n % 2 / 2, model="b", user=str(n))],
            "people",
            '"b" needs thumbs from more people',
        ),
    ],
)
def test_unclear_says_which_arm_is_short_and_of_what(others, short, words):
    finding = only_finding(rated(500, 0.2, model="a") + others)
    assert (finding.verdict, finding.short.arm, finding.short.of) == ("unclear", "b", short)
    assert words in finding.sentence


def test_the_reference_can_be_the_short_one():
    answers = rated(500, 0.2, turn_class="digestOnly") + rated(4, 0.2, turn_class="full")
    assert only_finding(answers).short.arm == "full"


def test_too_few_known_costs_give_no_saving():
    few = only_finding(rated(3, 0, model="a") + rated(1, 0, model="b", cost_usd=0.001))
    unpriced = rated(30, 0, model="b", cost_usd=None) + rated(19, 0, model="b", cost_usd=0.001)
    assert few.saving is only_finding(rated(90, 0, model="a") + unpriced).saving is None
    assert "$" not in few.sentence


def test_findings_in_other_dimensions_share_the_error_rate():
    def low_end(releases):
        answers = rated(300, 0.3, model="b", cost_usd=0.01) + rated(300, 0.2, model="a")
        for release in range(releases):
            answers += rated(30, 0.2, app_version=f"1.{release}")
        return next(one for one in findings_on(answers) if one.arm == "b").difference.low

    assert low_end(releases=20) < 0 < low_end(releases=0)


def test_harm_comes_first_then_the_largest_saving_then_what_is_unclear():
    answers = rated(3000, 0.2, model="dear", cost_usd=1) + rated(5, 0.2, model="new")
    answers += rated(2000, 0.2, model="small saving", cost_usd=0.9) + rated(40, 0.2, model="few")
    answers += rated(2000, 0.2, model="large saving") + rated(200, 0.6, model="bad")
    assert [one.arm for one in findings_on(answers)] == [
        *("bad", "large saving", "small saving", "few", "new")
    ]


def test_a_model_is_one_model_under_any_of_its_ids():
    ids = [f"us.{ID}", f"global.{ID}", ARN, f"arn:aws:bedrock:us-east-1::foundation-model/{ID}"]
    answers = [one for id_ in ids for one in rated(10, 0.2, model=id_, cost_usd=0.01)]
    answers += rated(50, 0.2, model="usual")

    report = report_on(answers)

    (finding,) = report.findings
    assert (finding.arm, finding.of_arm.n, len(report.arms["model"])) == (ID, 40, 2)
    for typed in (ID, f"EU.{ID}", ARN):
        assert report_on(answers, model=typed).totals.thumbs == 40
        assert pairs(report_on(answers, baseline=typed), "model") == {"usual": ID}


def test_a_model_filter_that_matches_nothing_lists_the_known_models():
    report = report_on(rated(1, 0, model=f"us.{ID}") + rated(1, 0, model="other"), model="haiku")
    assert report.notes == [f"The model filter matches nothing. Known in this window: {ID}, other."]


def test_findings_for_which_there_was_no_time_are_named():
    answers = rated(30, 0.2, model="a", variant="a") + rated(30, 0.2, model="b", variant="b")
    report = report_on(answers, has_time=iter([True, False]).__next__)
    assert [one.dimension for one in report.findings] == ["variant"]
    assert report.notes[0].startswith("Time ran out, so findings are missing for model.")
