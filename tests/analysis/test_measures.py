"""A guardrail is one declaration, whether it is a share or a mean, and whichever way is worse."""

import pytest

from response_feedback.analysis.measures import GUARDRAILS, Measure
from tests.support.answers import (
    decided_on,
    given,
    guardrails_on,
    share,
    verdicts_on,
    watch_on_every_answer,
)
from tests.support.rollouts import as_planned, check_on, started
from tests.support.watched import EARLIER, LATELY

LENGTH = Measure(
    "length",
    rows="output_tokens IS NOT NULL",
    value="output_tokens / 1000",
    label="Length",
    words="length",
    worse="lower",
    is_mean=True,
)
LONG = Measure(
    "long", LENGTH.rows, "output_tokens > 500", label="Long", words="were long", worse="lower"
)
# Both measures are 0.6 with the first, and 0.4 with the second.
USUAL, SHORTER = (share(rate, 1000, 0) for rate in (0.6, 0.4))


@pytest.fixture(params=[LENGTH, LONG], ids=lambda one: one.name)
def declared(request):
    GUARDRAILS.append(request.param)
    yield request.param
    GUARDRAILS.remove(request.param)


def its(declared, verdict):
    return next(one for one in verdict.guardrails if one.measure == declared.name)


def test_it_rolls_back_a_candidate_that_is_lower_and_spares_one_that_is_higher(declared):
    answers = given("a", 1000, down=0.2, output_tokens=USUAL)
    answers += given("b", 1000, down=0.2, output_tokens=SHORTER)
    decision, finding = verdicts_on(answers)

    guardrail = its(declared, decision)
    assert (decision.decision, finding.verdict) == ("rollBack", "worse")
    assert (guardrail.label, guardrail.of_candidate.rate, guardrail.of_control.rate) == (
        declared.label,
        0.4,
        0.6,
    )
    assert guardrail.difference.low < guardrail.difference.value == -0.2
    said = "mean length of 40.0%" if declared.is_mean else "40.0% of its answers were long"
    assert said in decision.sentence
    assert its(declared, decided_on(answers, control="b", candidate="a")).status == "holds"


def test_a_mean_is_of_the_values_and_not_of_a_condition():
    GUARDRAILS.append(LENGTH)
    try:
        answers = given("a", 200, output_tokens=share(0.5, 900, 700))
        guardrail = guardrails_on(answers + given("b", 200, output_tokens=750))["length"]
    finally:
        GUARDRAILS.remove(LENGTH)
    assert (guardrail.of_candidate.rate, guardrail.of_control.rate) == (0.75, 0.8)


def test_it_is_not_tracked_where_the_app_does_not_record_it(declared):
    run = started()
    check = check_on(run, as_planned(run, 400, on=1), on=2)
    assert its(declared, check.decision).status == "notTracked"


def test_the_watch_opens_an_incident_when_it_falls_and_none_when_it_rises(declared):
    def watched(earlier, lately):
        days = [[day - 0.1 for day in some] for some in (EARLIER, LATELY)]
        answers = given("a", 100, days=days[0], output_tokens=earlier)
        return watch_on_every_answer(answers + given("a", 300, days=days[1], output_tokens=lately))

    (incident,) = watched(USUAL, SHORTER).incidents
    assert (incident.counts, incident.label) == (declared.name, declared.label)
    assert "40.0%" in incident.sentence.partition(" against 60.0%")[0]
    assert not watched(SHORTER, USUAL).incidents
