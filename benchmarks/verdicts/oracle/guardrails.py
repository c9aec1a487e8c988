"""The sums behind the guardrails of two arms, with each user's weight capped and trimmed."""

from math import floor
from typing import NamedTuple

import numpy as np

from benchmarks.raters import Flags, Floats, Ints
from benchmarks.verdicts.answers import (
    FAILED,
    FAILED_CALLS,
    INCOMPLETE,
    REGENERATED,
    STOPPED,
    Answers,
)
from benchmarks.verdicts.oracle import sums
from response_feedback.analysis.measures import Counted, Measure, score_of
from response_feedback.analysis.statistics.guardrails import CAP_QUANTILE, LEAST_CAP, PlainMean
from response_feedback.analysis.sums.every_answer import Measured
from response_feedback.analysis.sums.scores import COVERAGE
from response_feedback.analysis.sums.weights import OfArm


class Column(NamedTuple):
    """One measure of each answer."""

    counts: Flags
    harm: Flags | Floats  # It is 0 for an answer that does not count.
    is_recorded: Flags


def column_of(answers: Answers, measure: Measure) -> Column | None:
    """The result is None if the answers do not have the measure's fact."""
    harms, name, every = answers.harms, measure.name, np.ones(len(answers), bool)
    has_failed, was_stopped = (harms.get(one, ~every) for one in (FAILED, STOPPED))
    was_given = answers.was_given
    if measure is COVERAGE:
        return Column(every, answers.is_scored, every)
    if score_of(name) and answers.score is not None:
        return Column(answers.is_scored, np.nan_to_num(1 - answers.score), answers.is_scored)
    if measure.unit:
        amounts = answers.cost_usd if measure.unit == "usd" else answers.duration_ms
        return None if amounts is None else Column(was_given, amounts * was_given, was_given)
    if name == STOPPED and FAILED in harms:
        return Column(every, was_stopped, ~has_failed)
    if (hit := harms.get(name)) is None:
        return None
    if name == INCOMPLETE:
        return Column(was_given, hit & was_given, was_given)
    return Column(every, hit, hit if name in (REGENERATED, FAILED_CALLS) else every)


def capped_weights(given: Ints) -> Floats:
    """`given` has the number of each user's answers, and some user has any."""
    active = np.sort(given[given > 0])
    place = floor(round(CAP_QUANTILE * len(active), 6))
    most = max(LEAST_CAP, active[place - 1] if place else 0)
    weights: Floats = np.minimum(most / np.maximum(given, 1), 1)
    return weights


class GuardrailSums:
    def __init__(
        self, answers: Answers, rows: sums.Rows, *, same_hours: bool, is_paired: bool
    ) -> None:
        self._answers, self._same_hours, self._is_paired = answers, same_hours, is_paired
        self._users, self._strata = int(rows.user.max()) + 1, int(rows.stratum.max()) + 1
        self._person = rows.user + self._users * rows.is_arm
        self._cell = rows.stratum + self._strata * rows.is_arm
        self._given = np.bincount(self._person, minlength=2 * self._users).reshape(2, -1)
        self._capped = capped_weights(self._given.sum(axis=0))

    def of(self, measure: Measure) -> Measured | None:
        """The result is None if no answer shows that the app records the fact."""
        column = column_of(self._answers, measure)
        if not (column and column.is_recorded.any()):
            return None
        counts, harm, is_recorded = column
        is_only_hits = measure.may_be_only_hits and not (is_recorded > harm).any()
        if is_only_hits and not (counts > harm).any():
            counts = np.ones_like(counts)
        n, hits, recorded = (
            np.bincount(self._person, part, 2 * self._users).reshape(2, -1)
            for part in (counts, harm, is_recorded)
        )
        least = 0 if measure.unit else LEAST_CAP
        weights = np.array([self._trimmed(n[side], hits[side], least) for side in (0, 1)])
        weight = weights.ravel()[self._person] * counts
        cells = (
            np.bincount(self._cell, part, 2 * self._strata).reshape(2, -1)
            for part in (counts, weight, weight * harm, weight * weight)
        )
        arms = [
            OfArm(
                int(self._given[side].sum()),
                int(recorded[side].sum()),
                _plain_mean(weights[side], n[side], hits[side]),
            )
            for side in (1, 0)
        ]
        covariance = 0.0
        if self._is_paired and n.any(axis=1).all():
            first, second = map(sums.influences, weights * n, weights * hits)
            covariance = float(first @ second)
        counted = Counted(measure, "", "", is_only_hits)  # It needs no SQL.
        return Measured(counted, arms, sums.as_independent(*cells), self._same_hours, covariance)

    def _trimmed(self, n: Floats, hits: Floats, least: float) -> Floats:
        """The user who adds the most harm to an arm adds no more than the next one does."""
        added, weights = self._capped * hits, self._capped.copy()
        if added.any() and np.count_nonzero(n if least else added) > 1:
            worst, most = added.argmax(), max(np.partition(added, -2)[-2], least)
            weights[worst] = min(weights[worst], most / hits[worst])
        return weights


def _plain_mean(weights: Floats, n: Floats, hits: Floats) -> PlainMean | None:
    sizes, weighed_hits = weights * n, weights * hits
    if not (size := float(sizes.sum())):
        return None
    moves = sums.influences(sizes, weighed_hits)
    return PlainMean(
        value=float(weighed_hits.sum()) / size,
        n=int(n.sum()),
        users=int(np.count_nonzero(n)),
        variance=float(moves @ moves),
        independent_n=size**2 / float(weights @ sizes),
        effective_users=size**2 / float(sizes @ sizes),
    )
