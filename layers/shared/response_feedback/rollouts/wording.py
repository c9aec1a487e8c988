"""The words for a run's state, its sides and its terms, and for what is amiss with its app."""

from collections.abc import Iterator
from datetime import datetime

from response_feedback.analysis.calendar import Calendar
from response_feedback.analysis.wording import counted, listed
from response_feedback.answers.marks import NO_LABEL
from response_feedback.rollouts.run import Run, Terms
from response_feedback.rollouts.tested import Tested
from response_feedback.state.assignment import State

_STATE_WORDS: dict[State, str] = {
    "running": "running",
    "paused": "paused",
    "kept": "kept",
    "rolledBack": "rolled back",
    "undecided": "undecided",
}
# For arms that we do not assign, and for a run that only advises.
SHOULD: dict[State, str] = {"kept": "should be kept", "rolledBack": "should be rolled back"}
HAPPENED: dict[State, str] = {
    "running": "was resumed",
    "paused": "was paused",
    "kept": "was kept",
    "rolledBack": "was rolled back",
    "undecided": "ended undecided",
}
_SECONDS_IN = {"day": 86_400, "hour": 3_600, "minute": 60}


def state_words(run: Run) -> str:
    return words_for(run.state, run.terms)


def words_for(state: State, terms: Terms) -> str:
    words = _STATE_WORDS[state]
    return SHOULD.get(state, words) if terms.follows else words


def standing(run: Run) -> str:
    """This completes a sentence whose subject is the run."""
    words = state_words(run)
    return words if words in SHOULD.values() else f"is {words}"


def share_words(share: float) -> str:
    return f"{round(share * 100, 4):g}%"


def drawn_words(terms: Terms) -> str:
    return f"{terms.split_by}s"


def hold_words(hours: float) -> str:
    """In the largest unit of which it is a whole number, or that and a half."""
    seconds = round(hours * _SECONDS_IN["hour"])
    for unit, length in _SECONDS_IN.items():
        if seconds >= length and 2 * seconds % length == 0:
            return counted(seconds / length, unit)
    return counted(seconds, "second") if 0 < seconds < 60 else counted(seconds / 60, "minute")


def time_words(at: datetime, zone: str) -> str:
    return f"{Calendar(zone).local(at):%Y-%m-%d %H:%M %Z}"


def day_words(at: datetime, zone: str) -> str:
    return f"{Calendar(zone).local(at):%Y-%m-%d}"


def tested_phrase(tested: Tested | None) -> str | None:
    if not (names := tested.names if tested else {}):
        return None
    return f"{names.get('candidate', 'candidate')} against {names.get('control', 'control')}"


def untested_sentence(run: Run, label: str) -> str:
    offered, *tried = (
        "a value with no label" if one == NO_LABEL else one for one in (label, *run.labels)
    )
    return (
        f"The app has offered {offered} as the candidate, but this run tested {listed(tried)}. "
        "Such answers get control, and are on neither side."
    )


def swap_sentence(run: Run) -> str:
    if not (run.swapped_to and run.tested):
        return "Another model took the candidate's place."
    tried = listed(run.tested.candidate.models)
    return f"The app put {run.swapped_to} in the candidate's place, but this run tested {tried}."


def warnings_about_the_app(run: Run) -> Iterator[str]:
    yield from (untested_sentence(run, label) for label in run.untested)
    if run.has_old_app:
        yield (
            "Some of its answers come from an app that is still on 0.3.0. That app gives the "
            "candidate even while no step can judge it, keeps no holdout, checks no label, and "
            "does not record how answers ended. Upgrade it."
        )
