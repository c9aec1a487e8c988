"""One rollout of a cheap model, which is asked about every day. Each world is one run."""

import numpy as np
from numpy.random import Generator

from benchmarks.raters import downs_of, geometric, heavy_tail, raters_giving, raters_of
from benchmarks.verdicts.answers import TICKS_A_DAY, Answers, Arms, thumbs_of

MOSTLY_ONE_EACH = geometric(1.25)


def split_by_user(rng: Generator, candidate_rate: float, days: int) -> Answers:
    """Each arm has 25 thumbs a day, mostly from different people. Control is 20% down."""
    given = [np.bincount(raters_giving(rng, 25, MOSTLY_ONE_EACH)) for _ in range(2 * days)]
    user = raters_of(np.concatenate(given))
    day, is_candidate = np.divmod(raters_of(np.array([len(one) for one in given])), 2)
    is_down = downs_of(rng, user, np.where(is_candidate, candidate_rate, 0.2))
    arms = {"model": Arms.either("dear", "cheap", is_candidate[user] == 1)}
    return Answers(day[user] * TICKS_A_DAY, user, thumbs_of(is_down), arms)


def tenth_of_turns_with_harsh_heavy_raters(rng: Generator, days: int) -> Answers:
    """Equal arms get 500 thumbs a day from 3,000 people. Heavy raters are 40% down, others 15%."""
    keenness = heavy_tail(rng, 3000)
    user = rng.choice(raters_of(keenness), 500 * days)
    is_down = downs_of(rng, user, np.where(keenness >= 10, 0.4, 0.15))
    arms = {"model": Arms.either("dear", "cheap", rng.random(len(user)) < 0.1)}
    return Answers(np.arange(len(user)) // 500 * TICKS_A_DAY, user, thumbs_of(is_down), arms)
