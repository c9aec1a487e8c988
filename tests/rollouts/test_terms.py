from datetime import timedelta

import pytest
from pydantic import ValidationError

from response_feedback.errors import InvalidInput
from response_feedback.rollouts.terms import question_of
from response_feedback.settings import Settings
from tests.support.rollouts import START, day, started

FOLLOWED = {"dimension": "model", "control": "a", "candidate": "b"}


@pytest.mark.parametrize(
    "typed",
    [
        "10%,25%,50%",
        "10,25,50%",
        [10, 25, "50%"],
        "10, 25, 50",
        "0.1;0.25;0.5",
        " 10 % 25 % 50 %, 100% ",
        [0.1, 0.25, 0.5],
        "10%, 25% and 50%",
        "10 percent -> 25 percent -> 50 percent",
        "10/25/50",
    ],
)
def test_stages_as_people_type_them(typed):
    assert started(stages=typed).terms == started().terms


@pytest.mark.parametrize(
    ("typed", "hours"), [("2", 48), ("1,5 Days", 36), ("12h", 12), ("30 min", 0.5), (0, 0)]
)
def test_a_hold_as_people_type_it(typed, hours):
    assert started(hold=typed).terms.hold_hours == hours


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        *(({"stages": one}, "rising shares") for one in ("50%,25%", "10%,10%", "95%", "100%", ",")),
        ({"stages": "1,5,10"}, "Write each with its %"),
        ({"stages": "100%,10%"}, "rising shares"),
        ({"stages": "10%," * 100_000}, "at most 200 characters"),
        *(
            ({"stages": one}, "ambiguous. Write 2.5%")
            for one in ("2,5%", "2,5", "2,5; 10", "1%,2,5 %,10%")
        ),
        ({"holdout": "some"}, "must be 0, or a share"),
        ({"holdout": "60%"}, "^holdout: .* no more than control's share at the last stage, 50%"),
        (FOLLOWED | {"holdout": "10%"}, "a split that we make"),
        ({"hold": "a while"}, "such as 2d"),
        ({"maxDays": "0"}, "maxDays"),
        ({"stage": "10%"}, "takes only"),
        ({"to": "2026-06-01"}, "takes only"),
        ({"from": "2026-05-01"}, "^from: .* needs a dimension"),
        ({"thumbsOnly": "true"}, "^thumbsOnly: .* needs a dimension"),
        ({"dimension": "model"}, "^control: must be given.*; candidate: must be given"),
        (FOLLOWED | {"stages": "10%"}, "a split that we make"),
        (FOLLOWED | {"candidate": "A"}, "must be different"),
        (FOLLOWED | {"from": f"{day(2):%F}"}, "in the future"),
        (FOLLOWED | {"from": f"{day(-330):%F}"}, "at most 363 days"),
        (FOLLOWED | {"candidate": "what Ann asked about"}, "candidate: must be a code"),
        ({"variant": "what Ann asked about"}, "variant: must be a code"),
    ],
)
def test_bad_terms_are_refused_with_their_cause(terms, cause):
    with pytest.raises((ValidationError, InvalidInput), match=cause):
        started(**terms)


@pytest.mark.parametrize("typed", ["30", "30d", "30 Days", 30])
def test_days_as_people_type_them(typed):
    assert started(maxDays=typed).terms.max_days == 30


def test_the_usual_limits_can_be_changed_or_turned_off():
    def limits(**typed):
        terms = started(**typed).terms
        return terms.max_duration, terms.max_cost, terms.holdout

    assert limits() == (1.5, 1.2, 0.1)
    assert limits(maxDuration="2x", maxCost=3, holdout="5 %") == (2, 3, 0.05)
    assert limits(maxDuration="off", maxCost="Off", holdout=0) == (None, None, 0)


def test_the_terms_hold_when_the_deployment_changes():
    run = started(margin="3", guardMargin="2", timeZone="Asia/Tokyo", agent="Legal helper")
    later = Settings(FEEDBACK_DIMENSIONS="team=g", FEEDBACK_TIME_ZONE="America/Boise")
    question = question_of(run, later, START + timedelta(days=1))
    assert (question.margin, question.guard_margin) == (3, 2)
    assert (question.calendar.zone_name, question.wanted) == (
        "Asia/Tokyo",
        {"agent": "Legal helper"},
    )
