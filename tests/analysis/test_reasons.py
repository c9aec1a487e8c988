"""A verdict gives its true reason."""

import pytest

from response_feedback.analysis.wording import percent, points
from tests.support.answers import (
    decided_on,
    decision_on,
    findings_on,
    given,
    rated,
    verdicts_on,
)

BOTH = [
    one for day in range(9) for arm in "ab" for one in rated(25, 0.2, variant=arm, days_ago=day)
]


@pytest.mark.parametrize(
    ("query", "code", "lead"),
    [
        ({"candidate": "c"}, "unknownArm", 'No rated answer with the variant "c" was found.'),
        ({"to": "2026-06-27"}, "closed", "The window closed on 2026-06-27"),
        ({"agent": "nobody"}, "filter", "A filter matches nothing."),
        ({"from": "2026-07-05", "to": "2026-07-09"}, "notBegun", "The window is in the future."),
        (
            {
                "dimension": "period",
                "control": "before",
                "candidate": "after",
                "splitAt": "2026-07-04",
            },
            "notBegun",
            "The split is in the future.",
        ),
    ],
)
def test_where_waiting_cannot_help_the_cause_leads(query, code, lead):
    found = decision_on(BOTH, **query)
    assert (found.decision, found.obstacle.code, found.days_needed) == ("wait", code, None)
    assert found.sentence.startswith(f"Wait. {lead}")
    assert "At this pace" not in found.sentence


def test_an_arm_that_stopped_getting_traffic_is_given_no_days():
    answers = given("a", 25, days=range(12), down=0.2) + given("b", 25, days=range(5, 12), down=0.2)
    found = decided_on(answers)
    assert (found.obstacle.code, found.days_needed) == ("stopped", None)
    assert found.sentence.startswith('Wait. "b" has had no known answer since 2026-06-25')


def test_a_weekend_on_which_nobody_works_is_no_stop():
    found = decided_on([one for arm in "ab" for one in given(arm, 25, days=range(3, 8), down=0.2)])
    assert (found.obstacle, found.days_needed > 0) == (None, True)


def test_the_days_needed_follow_a_raised_share():
    def days_needed(lately):
        early = given("b", 5, days=range(8, 20), down=0.2)
        answers = early + given("b", lately, days=range(8), down=0.2)
        return decided_on(answers + given("a", 50, days=range(20), down=0.2)).days_needed

    assert days_needed(50) < days_needed(5) / 5


def test_a_reversal_is_not_blamed_on_heavy_raters_where_everyone_gave_one_thumb():
    answers = (
        rated(900, 0.5, model="b", turn_class="full", cost_usd=0.01)
        + rated(400, 0.2, model="b", turn_class="none", cost_usd=0.01)
        + rated(900, 0.25, model="a", turn_class="none")
    )
    (finding,) = (one for one in findings_on(answers) if one.dimension == "model")
    assert (finding.reversed_by, "a few people" in finding.sentence) == ("mix", False)


def test_an_arm_that_is_surely_worse_within_the_margin_is_called_both_by_both():
    decision, finding = verdicts_on(given("a", 12_000, down=0.2) + given("b", 12_000, down=0.225))
    assert (decision.decision, finding.verdict) == ("keep", "worse")
    for verdict in (decision, finding):
        assert verdict.slightly_worse
        assert 'worse than "a", but no worse than the margin of 5 points allows' in verdict.sentence


def test_a_half_is_rounded_as_the_page_rounds_it():
    assert [points(one) for one in (-0.0145, 0.0145, 0.0125, -0.0)] == [
        "-1.5",
        "+1.5",
        "+1.3",
        "+0.0",
    ]
    assert (percent(0.2845), percent(0.285, 0)) == ("28.5%", "29%")
