"""What can happen to a fleet, and the incidents that the watch makes of it."""

import random
from collections import deque
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Literal

from benchmarks.verdicts.watched_fleet import (
    DAY,
    HOUR,
    Arms,
    Fleet,
    Rated,
    checks,
    fleet_of,
    ten_series,
)
from response_feedback.incidents.models import Slice, Tracked
from response_feedback.incidents.series import TOOLS_FAILED, TOOLS_WORKED, Series

Naming = Literal["missed", "named", "innocent", "nothing"]
Ending = Literal["missed", "tooSoon", "inTime", "late"]

USUAL = 0.2
SUSPECTS = (
    Series("model", "x"),
    Series("agent", "x"),
    Series("appVersion", "x"),
    Series("variant", "x"),
    TOOLS_FAILED,
)


def false_incidents(rng: random.Random, thumbs_a_day: int, *, is_untidy: bool) -> int:
    return len(_at_the_end(fleet_of(rng, 365, thumbs_a_day, lambda *_: USUAL, is_untidy=is_untidy)))


def incidents_from_one_user(rng: random.Random) -> int:
    """How many more there are in three days, after 200 downs from one user within an hour."""
    fleet, arms = fleet_of(rng, 3, 100, lambda *_: USUAL), ten_series(rng, 0)
    began = fleet.start + rng.random() * HOUR
    flood = [Rated(began + rng.random() * HOUR, -1, True, arms) for _ in range(200)]
    flooded = fleet._replace(thumbs=fleet.thumbs + flood)
    return len(_at_the_end(flooded)) - len(_at_the_end(fleet))


def a_drop_is_caught(rng: random.Random) -> bool:
    return any(
        checks(fleet_of(rng, 4, 100, lambda _, days: 0.35 if days > 0 else USUAL, history=31))
    )


def a_decline_is_caught(rng: random.Random) -> bool:
    return any(checks(fleet_of(rng, 28, 50, lambda _, days: 0.15 + 0.25 * max(days, 0) / 42)))


def naming(rng: random.Random, *, is_everywhere: bool) -> Naming:
    """Of the first incident, within a week. Half of the suspects are new when the drop begins."""
    suspect, share, is_new = rng.choice(SUSPECTS), rng.uniform(0.1, 0.4), rng.random() < 0.5
    name, arm = str(suspect.dimension), str(suspect.arm)

    def arms_of(rng: random.Random, days: float) -> Arms:
        tools = TOOLS_FAILED if rng.random() < 0.02 else TOOLS_WORKED
        arms = {"variant": rng.choice("ab"), str(tools.dimension): str(tools.arm)}
        is_suspect = rng.random() < share and (days > 0 or not is_new)
        return {**ten_series(rng, days), **arms, **({name: arm} if is_suspect else {})}

    def rate_of(arms: Arms, days: float) -> float:
        return USUAL + 0.2 * (days > 0 and (is_everywhere or arms[name] == arm))

    first = next(filter(None, checks(fleet_of(rng, 7, 500, rate_of, arms_of, history=31))), None)
    if not first:
        return "missed"
    if not (causes := [one.cause for one in first if one.cause]):
        return "nothing"
    return "named" if causes == [Slice.of(suspect)] and not is_everywhere else "innocent"


def ending(rng: random.Random) -> Ending:
    fleet = _mended_after_a_week(rng)
    incidents = _once_all_have_ended(fleet)
    if not incidents:
        return "missed"
    if any(one.ended_at and one.ended_at <= fleet.start + 7 * DAY for one in incidents):
        return "tooSoon"
    return "inTime" if all(one.state == "recovered" for one in incidents) else "late"


def screen_hides_a_change(rng: random.Random) -> bool:
    """Whether skipping calm hours changes when the first incident opens or ends."""
    fleet = _mended_after_a_week(rng)
    every, some = (
        _once_all_have_ended(fleet, skips_calm_hours=skips)[:1] for skips in (False, True)
    )
    return every != some


def share_of(wanted: str, *, leaving_out: str = "") -> Callable[[Sequence[str]], float]:
    return lambda outcomes: fmean(one == wanted for one in outcomes if one != leaving_out)


def _mended_after_a_week(rng: random.Random) -> Fleet:
    return fleet_of(rng, 9, 200, lambda _, days: USUAL + 0.2 * (0 < days < 7), history=31)


def _once_all_have_ended(fleet: Fleet, *, skips_calm_hours: bool = True) -> list[Tracked]:
    for incidents in checks(fleet, skips_calm_hours=skips_calm_hours):
        if incidents and all(one.ended_at for one in incidents):
            break
    return incidents


def _at_the_end(fleet: Fleet) -> list[Tracked]:
    return deque(checks(fleet), maxlen=1)[0]
