"""Synthetic answers as columns, which every simulated world makes and the oracle adds up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.raters import Flags, Floats, Ints
from response_feedback.analysis import measures
from response_feedback.analysis.calendar import DAY, INSTANT
from response_feedback.analysis.dimensions import Dimension
from response_feedback.answers.scores import ScoreId

MONDAY = datetime(2026, 6, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
# The columns count time in ticks, which are microseconds since `MONDAY`. All days are UTC's.
TICKS_AN_HOUR, TICKS_A_DAY = HOUR // INSTANT, DAY // INSTANT
FAILED = measures.FAILED.name
STOPPED, INCOMPLETE, REGENERATED = "stopped", "incomplete", "regenerated"
TOOL_ERRORS, FAILED_CALLS = "toolErrors", "failedCalls"
HELPFUL = ScoreId("helpful")


def ticks(moment: datetime) -> int:
    return (moment - MONDAY) // INSTANT


def moment_of(at: int) -> datetime:
    return MONDAY + int(at) * INSTANT


def ticks_after(start: datetime, days: Floats) -> Ints:
    return ticks(start) + (days * TICKS_A_DAY).astype(np.int64)


def is_weekend(at: Ints) -> Flags:
    return at // TICKS_A_DAY % 7 >= 5


def thumbs_of(is_down: Flags, is_rated: Flags | bool = True) -> Ints:
    return np.where(is_down, -1, 1) * is_rated


class Arms(NamedTuple):
    """Each answer's code is the place of its arm among the names."""

    names: tuple[str, ...]
    codes: Ints

    @classmethod
    def either(cls, usual: str, other: str, is_other: Flags) -> "Arms":
        return cls((usual, other), is_other.astype(np.int64))

    @classmethod
    def at_random(cls, rng: Generator, many: int, *names: str) -> "Arms":
        return cls(names, rng.integers(len(names), size=many))

    def taking(self, rows: Ints | slice) -> "Arms":
        return Arms(self.names, self.codes[rows])

    def holds(self, arm: str) -> Flags:
        found: Flags = self.codes == (self.names.index(arm) if arm in self.names else -1)
        return found


@dataclass(frozen=True)
class Answers:
    """The oldest come first. An answer is rated at the moment that it is given."""

    at: Ints
    user: Ints  # Users are numbered from 0.
    thumb: Ints  # This is -1 for down, 1 for up, and 0 for an answer that was not rated.
    arms: Mapping[Dimension, Arms]
    harms: Mapping[str, Flags] = field(default_factory=dict)  # The keys are guardrails' names.
    cost_usd: Floats | None = None
    duration_ms: Floats | None = None  # These are whole numbers.
    score: Floats | None = None  # This is NaN for an answer that the judge did not score.
    conversation: Ints | None = None  # With none, each answer is one.

    def __len__(self) -> int:
        return len(self.at)

    def taking(self, rows: Ints | slice) -> "Answers":
        return Answers(
            self.at[rows],
            self.user[rows],
            self.thumb[rows],
            {name: arms.taking(rows) for name, arms in self.arms.items()},
            {name: hits[rows] for name, hits in self.harms.items()},
            None if self.cost_usd is None else self.cost_usd[rows],
            None if self.duration_ms is None else self.duration_ms[rows],
            None if self.score is None else self.score[rows],
            None if self.conversation is None else self.conversation[rows],
        )

    def where(self, is_kept: Flags) -> "Answers":
        return self if is_kept.all() else self.taking(np.flatnonzero(is_kept))

    def between(self, start: datetime, end: datetime) -> "Answers":
        """Both ends are included."""
        return self.taking(slice(*self.at.searchsorted([ticks(start), ticks(end) + 1])))

    def rated(self) -> "Answers":
        return self.where(self.thumb != 0)

    @property
    def is_scored(self) -> Flags:
        return np.zeros(len(self), bool) if self.score is None else ~np.isnan(self.score)

    @property
    def was_given(self) -> Flags:
        none = np.zeros(len(self), bool)
        found: Flags = ~(self.harms.get(FAILED, none) | self.harms.get(STOPPED, none))
        return found
