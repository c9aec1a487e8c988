"""Find the hours in which the watch would find nothing in a measure, from plain counts.

The screen takes answers for independent, and days for as alike as they can be, so it overstates
a rise. It passes over no measure while an earlier incident bears on that one.
"""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from benchmarks.raters import Flags, Floats, Ints
from benchmarks.verdicts.answers import TICKS_AN_HOUR, Answers, ticks
from response_feedback.analysis.measures import DOWN
from response_feedback.analysis.statistics.movement import LEAST_BETWEEN_DAYS
from response_feedback.incidents.drops import margin_of
from response_feedback.incidents.horizons import (
    HORIZONS,
    NEW_FOR_HOURS,
    SHORT_HORIZONS,
    SLOW,
    Horizon,
    Period,
)
from response_feedback.incidents.models import Tracked
from response_feedback.incidents.partitions import KEPT_APART_FOR, LOOKS_BACK
from response_feedback.incidents.series import OVERALL
from response_feedback.incidents.silence import LEAST_HOURS
from response_feedback.settings import USUAL_MINIMUM_N

# These are in standard errors. With its wider variance, the watch needs about 3.9 and 4.4.
LEAST_RISE_OVERALL, LEAST_RISE_OF_AN_ARM = 3.5, 4
# A guardrail must also pass a margin. Only a part is asked for, as the watch's weights move a rate.
PART_OF_A_MARGIN = 0.5


class Screen:
    def __init__(self, answers: Answers) -> None:
        self._flagged = {
            name: _Counts(answers, hits).risen_hours(name, (*SHORT_HORIZONS, *HORIZONS))
            for name, hits in answers.harms.items()
        }
        if rated := answers.rated():
            thumbs = _Counts(rated, rated.thumb < 0)
            self._flagged[DOWN.name] = (
                thumbs.risen_hours(DOWN.name, HORIZONS) | thumbs.silent_hours()
            )

    def to_check(self, now: datetime, incidents: Sequence[Tracked]) -> set[str]:
        """The names of the measures that a check could find something in."""
        hour = ticks(now) // TICKS_AN_HOUR
        return {name for name, hours in self._flagged.items() if hour in hours} | {
            name
            for one in incidents
            if _still_bears(one, now)
            for name in (one.counts, *one.also_in)
        }


def _still_bears(incident: Tracked, now: datetime) -> bool:
    """The watch then sets some answers apart, so plain counts no longer say what it would find."""
    lasts = LOOKS_BACK if incident.series.as_series() == OVERALL else KEPT_APART_FOR
    return now - (incident.ended_at or now) < lasts


def _hours_of(flags: Flags) -> set[int]:
    return set(np.flatnonzero(flags).tolist())


class _Counts:
    """It has each series' rows and hits before each hour, by weekday. All answers come first."""

    def __init__(self, answers: Answers, hit: Flags) -> None:
        hour = answers.at // TICKS_AN_HOUR
        self._hours = np.arange(hour[-1] + 24)
        counted = [self._hourly(hour, hit)]
        for arms in answers.arms.values():
            counted += [self._hourly(hour[own], hit[own]) for own in map(arms.holds, arms.names)]
        is_that_weekday = (self._hours - 1) // 24 % 7 == np.arange(7)[:, None]
        self._before = (np.stack(counted, axis=1)[:, :, None] * is_that_weekday).cumsum(axis=-1)

    def silent_hours(self) -> set[int]:
        return _hours_of(self._during(Period(0, LEAST_HOURS))[0, 0].sum(axis=0) == 0)

    def risen_hours(self, name: str, horizons: Sequence[Horizon]) -> set[int]:
        each = (self._has_risen(one, PART_OF_A_MARGIN * margin_of(name, one)) for one in horizons)
        return set().union(*map(_hours_of, each))

    def _has_risen(self, horizon: Horizon, margin: float) -> Flags:
        """The result has a flag for each hour."""
        (n, hits), usual = self._during(horizon.recent), self._during(horizon.usual)
        if horizon is not SLOW:
            settled = self._during(Period(NEW_FOR_HOURS, horizon.usual.older))[0]
            is_new = settled.sum(axis=1, keepdims=True) < USUAL_MINIMUM_N
            usual = np.where(is_new, usual[:, :1], usual)
        is_matched = (n > 0) & (usual[0] > 0)
        excess = (is_matched * (hits - n * usual[1] / usual[0].clip(1))).sum(axis=1)
        n, usual_n, usual_hits = ((is_matched * one).sum(axis=1).clip(1) for one in (n, *usual))
        rate = usual_hits / usual_n
        spread = 1 / n + 1 / usual_n
        if not horizon.is_short:
            spread += LEAST_BETWEEN_DAYS / horizon.recent.days
        error: Floats = np.sqrt(rate * (1 - rate) * spread)
        least = [LEAST_RISE_OVERALL, *[LEAST_RISE_OF_AN_ARM] * (len(n) - 1)]
        return np.asarray((excess / n - margin > np.array(least)[:, None] * error).any(axis=0))

    def _during(self, period: Period) -> Ints:
        newer, older = (self._before[..., (self._hours - ago).clip(0)] for ago in period)
        found: Ints = newer - older
        return found

    def _hourly(self, hour: Ints, hit: Flags) -> Ints:
        return np.array(
            [np.bincount(one + 1, minlength=len(self._hours)) for one in (hour, hour[hit])]
        )
