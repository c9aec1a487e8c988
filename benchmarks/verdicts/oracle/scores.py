"""The sums behind a score's counts, its agreement with thumbs, and a plan's pace."""

from datetime import datetime

import numpy as np

from benchmarks.raters import Flags, Floats, Ints
from benchmarks.verdicts.answers import Answers, moment_of
from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.dimensions import MARKED_ARM, STAGE
from response_feedback.analysis.scores import Agreement, Counts, DownRate, agreement_of
from response_feedback.analysis.statistics.agreement import Paired
from response_feedback.analysis.statistics.two_rates import Size
from response_feedback.rollouts.pace import Alike, Pace


def counts_of(answers: Answers) -> Counts:
    given, scored, unrated = answers.was_given, answers.is_scored, answers.thumb == 0
    size = Size(int(scored.sum()), len(np.unique(answers.user[scored])))
    reached, both, not_rated, scored_alone = (
        int(one.sum()) for one in (given, given & scored, given & unrated, scored & unrated)
    )
    return Counts(reached, both, not_rated, size, scored_alone)


def differing_in(answers: Answers) -> int:
    assert answers.score is not None
    times = np.unique(answers.score[answers.is_scored], return_counts=True)[1]
    return int(times.sum() - times.max(initial=0))


def agreement_in(answers: Answers) -> Agreement:
    """The scores must be 0 or 1. A pool is one side in one of the run's versions."""
    pairs = answers.where(answers.is_scored & (answers.thumb != 0))
    assert pairs.score is not None
    score, up = pairs.score, (pairs.thumb > 0).astype(float)
    marks = 2 * pairs.arms[STAGE.name].codes + pairs.arms[MARKED_ARM.name].codes
    pools, pool = np.unique(marks, return_inverse=True)
    x, y = (one - (np.bincount(pool, one) / np.bincount(pool))[pool] for one in (score, up))
    xy, xx, yy = (np.bincount(pairs.user, one) for one in (x * y, x * x, y * y))
    correlation, variance = None, 0.0
    if min(xx.sum(), yy.sum()) > 1e-12:
        scale = np.sqrt(xx.sum() * yy.sum())
        correlation = float(xy.sum() / scale)
        moves = xy / scale - correlation * (xx / xx.sum() + yy / yy.sum()) / 2
        variance = float(moves @ moves)
    paired = Paired(len(pairs), len(np.unique(pairs.user)), len(pools), correlation, variance)
    has_failed = score < score.max(initial=0)
    return agreement_of(paired, _down_rate(up[has_failed]), _down_rate(up[~has_failed]), None)


def _down_rate(up: Floats) -> DownRate:
    return DownRate(n=len(up), down_rate=round(1 - float(up.mean()), 4) if len(up) else None)


def pace_of(
    answers: Answers, harm: Flags | Floats, now: datetime, *, is_of_thumbs: bool = False
) -> Pace:
    """Every one of the answers counts."""
    rate = float(harm.mean())
    given: Ints = np.arange(len(answers)) if answers.conversation is None else answers.conversation
    _, first, conversation = np.unique(given, return_index=True, return_inverse=True)
    size, off = np.bincount(conversation), np.bincount(conversation, harm - rate)
    n, squares = np.bincount(answers.user), np.bincount(answers.user, (harm - rate) ** 2)
    all_off, pairs, products = (
        np.bincount(answers.user[first], one, len(n)) for one in (off, size * size, off * off)
    )
    parts = (None, squares, pairs - n, products - squares, n * n - pairs, all_off**2 - products)
    by_n = np.array([np.bincount(n, one) for one in parts]).T
    sums = [Alike(rows, *summed) for rows, summed in enumerate(by_n.tolist()) if rows and summed[0]]
    return Pace(rate, (now - moment_of(answers.at[0])) / DAY, sums, is_of_thumbs)
