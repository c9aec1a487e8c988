"""`rollout status` says where a run stands on one screen, and the rest on demand."""

import re

import pytest

from response_feedback_cli.rollout_details import full_status_lines
from response_feedback_cli.rollout_screen import status_lines
from tests.support.standings import STATES, shown

pytestmark = pytest.mark.slow

LONG_NAME = "us.anthropic.claude-haiku-4-5-20251001-v1:0"


def screen(rollout):
    return "\n".join(status_lines(rollout))


def fits(text):
    lines = text.splitlines()
    return len(lines) <= 24 and max(map(len, lines)) <= 100


def crowded(rollout):
    """It has long names, many warnings and many scores."""
    decision, (score,) = rollout.decision, shown("scored worse").decision.scores
    others = [score.model_copy(update={"measure": f"score:s{n}"}) for n in range(12)]
    names = {"candidate": LONG_NAME, "control": f"global.{LONG_NAME}"}
    more = {"scores": [*decision.scores, *others], "names": names} if decision else {}
    changes = {
        "name": "a-rollout-with-a-rather-long-name-of-its-own",
        "headline": rollout.headline.replace("small", LONG_NAME),
        "advice": rollout.advice.replace("small", LONG_NAME).replace("large", LONG_NAME),
        "warnings": ["Something is amiss with the app. " * 6] * 5,
        "decision": decision and decision.model_copy(update=more),
    }
    return rollout.model_copy(update=changes)


@pytest.mark.parametrize("state", STATES)
def test_it_fits_one_screen_in_the_pages_order(state):
    rollout = shown(state)
    text = screen(rollout)
    assert fits(text), text
    assert fits(screen(crowded(rollout))), screen(crowded(rollout))
    opening = f"{rollout.name}: {rollout.headline}. {rollout.reason} {rollout.advice}"
    for said in (text, "\n".join(full_status_lines(rollout))):
        assert " ".join(said.split()).startswith(opening)
        assert not re.search(r"\bWait\b|Keep \"|same stage|\b1 (hours|days|users|answers)", said)
    assert all(one.label.lower() in text.lower() for one in rollout.checklist)
    assert not re.search(r"a month(?! at today's share| if it took all)", " ".join(text.split()))
    if rollout.state != "running":
        assert "today's share" not in " ".join(" ".join(full_status_lines(rollout)).split())


def test_a_running_one_has_its_dollars_its_checklist_and_each_tracked_measure():
    text = screen(shown("first week"))
    order = (
        r"It saves \$120 a month at today's share, or \$240 a month if it took all the traffic",
        "What a keep needs, with about 2 days to go",
        r"\[ \] A week of answers +2 days",
        r"\[x\] Every stage",
        r"measure +status +small +large",
        *("Down rate", "Failed", "Stopped", "Incomplete", "Tool errors", "Duration", "Cost"),
    )
    assert re.search(".*".join(order), text, re.DOTALL)
    assert "Regenerated" not in text


def test_the_lead_comes_first_with_the_figures_of_its_own_hours():
    text = screen(shown("breached in 6 hours"))
    assert re.search(r"of the last 6 hours\):\nmeasure.*\nFailed +breached +100.0%", text)
    assert re.search(
        r"Since its keep.*\n.*\nFailed +breached", screen(shown("harm in its holdout"))
    )


@pytest.mark.parametrize("state", ["rated worse", "kept over a breach", "turning"])
def test_harm_is_not_followed_by_a_bare_saving(state):
    assert not re.search("It (saves|would save)", screen(shown(state)))


def test_what_does_not_fit_is_counted_and_the_lead_stays():
    text = screen(crowded(shown("breached")))
    assert re.search(r"--verbose adds \d more warnings?, \d+ more measures", text)
    assert re.search(r"\nFailed +breached", text)


def test_verbose_has_the_terms_the_holdout_what_is_untracked_the_days_and_the_history():
    text = "\n".join(full_status_lines(shown("harm in its holdout")))
    order = "Its terms", "Its holdout of 10%", "not tracked", "Its trial", "up to  ", "changed at"
    assert re.search(".*".join(order), text, re.DOTALL)
