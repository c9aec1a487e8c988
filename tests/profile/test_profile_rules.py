import pytest

from response_feedback.profile.summary import overlay_profile, session_feedback
from response_feedback.thumbs.counters import Counts
from response_feedback.thumbs.sessions import Session
from tests.support.calls import call, thumb

HOSTS = {"up": 1, "down": 2, "unjoined": 0, "reasons": {"wrong": 2}, "retried": 1, "reworkUsd": 0.5}


def ours(thumbs=(), counters=None, calls=()):
    session = Session("u", "s", "S#s", "active", False, counters, None, None, None, None)
    return session_feedback("s", [session], calls, thumbs)


@pytest.mark.parametrize(
    ("thumbs", "counters", "covered"),
    [
        ([thumb(1)], None, (True, True)),
        ([], Counts(1, 0), (True, False)),
        ([], None, (False, False)),
    ],
)
def test_details_are_known_only_from_thumb_rows(thumbs, counters, covered):
    _, coverage = ours(thumbs, counters)
    assert (coverage.feedback, coverage.feedback_details) == covered


def test_classes_untracked_and_unjoined_add_up_to_the_total():
    feedback, _ = ours([thumb(1), thumb(3), thumb(5)], calls=[call(1, hasDocuments=True), call(3)])
    assert (feedback.by_turn_class["full"].down, feedback.untracked, feedback.unjoined) == (1, 1, 1)


def test_with_details_our_figures_replace_the_hosts():
    merged = overlay_profile({"feedback": HOSTS}, *ours([thumb(1, 1)]))["feedback"]
    assert merged.items() >= {"down": 0, "reasons": {}, "retried": 0, "reworkUsd": None}.items()


@pytest.mark.parametrize("counters", [None, Counts(9, 9)])
def test_without_details_the_hosts_figures_stand(counters):
    merged = overlay_profile({"feedback": HOSTS}, *ours(counters=counters))
    assert merged["feedback"].items() >= HOSTS.items()
    assert merged["dataCoverage"] == {
        "feedback": True,
        "feedbackDetails": False,
        "thumbsRead": True,
    }


@pytest.mark.parametrize("hosts", [{}, {"feedback": None}, {"feedback": {"up": 0, "down": 0}}])
def test_the_counters_stand_in_where_the_host_has_no_thumbs_either(hosts):
    merged = overlay_profile(hosts, *ours(counters=Counts(2, 1)))["feedback"]
    assert (merged["up"], merged["down"]) == (2, 1)


def test_a_counter_below_zero_is_not_shown_even_when_the_host_shows_it():
    hosts = {"feedback": {"up": -1, "down": 1}, "session": {"thumbsUp": -1, "thumbsDown": 1}}
    merged = overlay_profile(hosts, *ours(counters=Counts(-1, 1)))
    assert (merged["feedback"]["up"], merged["session"]["thumbsUp"]) == (0, 0)
