"""What can happen to a fleet, and the incidents that the watch makes of it."""

from collections import deque
from collections.abc import Callable, Sequence
from math import inf
from statistics import fmean, median
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.raters import Floats
from benchmarks.verdicts.answers import FAILED, Arms, ticks_after
from benchmarks.verdicts.watched_fleet import (
    ArmsByName,
    Fleet,
    checks,
    failing_fleet,
    fleet_of,
    steady_fleet,
    ten_series,
)
from response_feedback.analysis.calendar import DAY
from response_feedback.incidents.models import Slice, Tracked
from response_feedback.incidents.series import TOOLS_FAILED, TOOLS_WORKED, Series

Naming = Literal["missed", "named", "innocent", "nothing"]
Ending = Literal["missed", "tooSoon", "inTime", "late"]

USUAL, USUAL_FAILURES = 0.2, 0.01
USUAL_RATES = {
    FAILED: USUAL_FAILURES,
    "stopped": 0.05,
    "incomplete": 0.02,
    "regenerated": 0.08,
    "toolErrors": 0.03,
    "failedCalls": 0.02,
    "unclosed": 0.002,
    "duration": 0.05,  # This is the share that is slow.
}
SUSPECTS = (
    Series("model", "x"),
    Series("agent", "x"),
    Series("appVersion", "x"),
    Series("variant", "x"),
    TOOLS_FAILED,
)


def false_incidents(rng: Generator, thumbs_a_day: int, *, is_untidy: bool) -> int:
    return len(_at_the_end(fleet_of(rng, 365, thumbs_a_day, lambda *_: USUAL, is_untidy=is_untidy)))


def incidents_from_one_user(rng: Generator) -> int:
    """The result is how many more there are in three days, with that user's downs."""
    fleet = fleet_of(rng, 3, 100, lambda *_: USUAL)
    return len(_at_the_end(flooded(rng, fleet))) - len(_at_the_end(fleet))


def flooded(rng: Generator, fleet: Fleet) -> Fleet:
    """One more user gives 200 downs within an hour, in the arms of some other thumb."""
    old, flood = fleet.answers, 200
    more = old.taking(np.append(np.arange(len(old)), np.full(flood, rng.integers(len(old)))))
    more.at[-flood:] = ticks_after(fleet.start, (rng.random() + rng.random(flood)) / 24)
    more.user[-flood:], more.thumb[-flood:] = old.user.max() + 1, -1
    return fleet._replace(answers=more.taking(more.at.argsort()))


def a_drop_is_caught(rng: Generator) -> bool:
    return any(checks(fleet_of(rng, 4, 100, lambda _, days: USUAL + 0.15 * (days > 0), history=31)))


def a_decline_is_caught(rng: Generator) -> bool:
    return any(checks(fleet_of(rng, 28, 50, lambda _, days: 0.15 + 0.25 * days.clip(0) / 42)))


def with_a_suspect(
    rng: Generator, suspect: Series, *, is_everywhere: bool, a_day: int = 500
) -> Fleet:
    """Half of the suspects are new when the drop begins."""
    share, is_new = rng.uniform(0.1, 0.4), rng.random() < 0.5
    name, arm = str(suspect.dimension), str(suspect.arm)

    def arms_of(rng: Generator, days: Floats) -> ArmsByName:
        has_errors = rng.random(len(days)) < 0.02
        tools = Arms.either(str(TOOLS_WORKED.arm), str(TOOLS_FAILED.arm), has_errors)
        arms = {**ten_series(rng, days), str(TOOLS_FAILED.dimension): tools}
        arms["variant"] = Arms.at_random(rng, len(days), *"ab")
        is_suspect = (rng.random(len(days)) < share) & ((days > 0) | (not is_new))
        names = tuple(dict.fromkeys([*arms[name].names, arm]))
        return arms | {name: Arms(names, np.where(is_suspect, names.index(arm), arms[name].codes))}

    def rate_of(arms: ArmsByName, days: Floats) -> Floats:
        return USUAL + 0.2 * ((days > 0) & (is_everywhere | arms[name].holds(arm)))

    return fleet_of(rng, 7, a_day, rate_of, arms_of, history=31)


def naming(rng: Generator, *, is_everywhere: bool) -> Naming:
    """The result is about the first incident, within a week."""
    suspect = SUSPECTS[rng.integers(len(SUSPECTS))]
    fleet = with_a_suspect(rng, suspect, is_everywhere=is_everywhere)
    if not (first := next(filter(None, checks(fleet)), None)):
        return "missed"
    if not (causes := [one.cause for one in first if one.cause]):
        return "nothing"
    return "named" if causes == [Slice.of(suspect)] and not is_everywhere else "innocent"


def mended_after_a_week(rng: Generator) -> Fleet:
    return fleet_of(
        rng, 9, 200, lambda _, days: USUAL + 0.2 * ((days > 0) & (days < 7)), history=31
    )


def ending(rng: Generator) -> Ending:
    fleet = mended_after_a_week(rng)
    incidents = _once_all_have_ended(fleet)
    if not incidents:
        return "missed"
    if any(one.ended_at and one.ended_at <= fleet.start + 7 * DAY for one in incidents):
        return "tooSoon"
    return "inTime" if all(one.state == "recovered" for one in incidents) else "late"


def screen_hides_a_change(rng: Generator) -> bool:
    """Once an incident is open no hour is skipped, so one that opens alike also ends alike."""
    return _opens_otherwise(mended_after_a_week(rng))


def false_incidents_of_failures(rng: Generator, an_hour: int) -> int:
    return len(_at_the_end(failing_fleet(rng, 365 * 24, an_hour, lambda _: USUAL_FAILURES)))


def false_incidents_of_any_guardrail(rng: Generator) -> int:
    return len(_at_the_end(steady_fleet(rng, 365 * 24, 60, USUAL_RATES)))


class Outage(NamedTuple):
    checks: float  # It took so many to open an incident, or infinitely many if two did not.
    minutes: float


def with_an_outage(rng: Generator, an_hour: int, began: float) -> Fleet:
    """40% of answers fail from so far into the story's first hour, and the story lasts two."""
    return failing_fleet(
        rng, 2, an_hour, lambda hours: np.where(hours > began, 0.4, USUAL_FAILURES)
    )


def outage(rng: Generator, an_hour: int) -> Outage:
    began = rng.random()
    fleet = with_an_outage(rng, an_hour, began)
    for hour, incidents in enumerate(checks(fleet, skips_calm_hours=False), start=1):
        if any(one.counts == FAILED for one in incidents):
            return Outage(hour, 60 * (hour - began))
    return Outage(inf, inf)


def caught_within(most_checks: int) -> Callable[[Sequence[Outage]], float]:
    return lambda outages: fmean(one.checks <= most_checks for one in outages)


def median_minutes(outages: Sequence[Outage]) -> str:
    return f" (after a median of {median(one.minutes for one in outages):.0f} minutes)"


def with_creeping_failures(rng: Generator, an_hour: int = 100) -> Fleet:
    """Failures rise by 4 points a day, so that some check only just finds them."""
    return failing_fleet(rng, 72, an_hour, lambda hours: USUAL_FAILURES + 0.04 * hours.clip(0) / 24)


def screen_hides_failures(rng: Generator) -> bool:
    return _opens_otherwise(with_creeping_failures(rng))


def share_of(wanted: str, *, leaving_out: str = "") -> Callable[[Sequence[str]], float]:
    return lambda outcomes: fmean(one == wanted for one in outcomes if one != leaving_out)


def _opens_otherwise(fleet: Fleet) -> bool:
    """A run in which nothing opens shows nothing, so it counts against the screen too."""
    every, some = (
        next(filter(None, checks(fleet, skips_calm_hours=skips)), None) for skips in (False, True)
    )
    return not every or every != some


def _once_all_have_ended(fleet: Fleet) -> list[Tracked]:
    for incidents in checks(fleet):
        if incidents and all(one.ended_at for one in incidents):
            break
    return incidents


def _at_the_end(fleet: Fleet) -> list[Tracked]:
    return deque(checks(fleet), maxlen=1)[0]
