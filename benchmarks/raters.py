"""Synthetic users, whose own thumbs are more alike than other people's."""

from collections.abc import Callable
from math import sqrt

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

CORRELATION = 0.2

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
ThumbsPerUser = Callable[[Generator, int], Ints]


def geometric(mean: float) -> ThumbsPerUser:
    return lambda rng, users: rng.geometric(1 / mean, users)


def heavy_tail(rng: Generator, users: int) -> Ints:
    """The tail is Pareto with shape 1.2, cut at 500: most give one thumb, and a few hundreds."""
    return np.minimum(1 + rng.pareto(1.2, users), 500).astype(np.int64)


A_FEW_EACH = geometric(2)


def leanings(rng: Generator, rates: Floats) -> Floats:
    """Each user gets a down rate of their own, whose mean is their one of `rates`."""
    size = 1 / CORRELATION - 1
    return rng.beta(rates * size, (1 - rates) * size)


def raters_of(thumbs_by_user: Ints) -> Ints:
    """The result has the user of each thumb, numbered from 0."""
    return np.repeat(np.arange(len(thumbs_by_user)), thumbs_by_user)


def raters_giving(rng: Generator, thumbs: int, thumbs_per_user: ThumbsPerUser) -> Ints:
    """There are as many users as it takes to give exactly that many thumbs."""
    return raters_of(thumbs_per_user(rng, thumbs))[:thumbs]


def downs_of(rng: Generator, raters: Ints, rates: Floats) -> Flags:
    """`raters` has the user of each thumb, and `rates` the mean for each user."""
    return rng.random(len(raters)) < leanings(rng, rates)[raters]


def lognormal_users(rng: Generator, users: int, answers: int) -> Ints:
    """The result has the user of each answer. Their activity is lognormal, with a sigma of 1."""
    activity = rng.lognormal(0, 1, users)
    return rng.permutation(raters_of(rng.multinomial(answers, activity / activity.sum())))


def draws_of(rng: Generator, of_answer: Ints, users: int, correlation: float) -> Floats:
    """An event befalls each answer whose draw is under its rate.

    At whatever rate, two of one user's answers then have that correlation.
    """
    if not correlation:
        return rng.random(len(of_answer))
    own = rng.random(users)[of_answer]
    is_own, fresh = rng.random((2, len(own)))
    return np.where(is_own < sqrt(correlation), own, fresh)


class Regulars:
    """These users come back, and some of them more often than others."""

    def __init__(self, rng: Generator, users: int, answers: int) -> None:
        self._rng, self._users = rng, users
        self.of_answer: Ints = rng.choice(raters_of(A_FEW_EACH(rng, users)), answers)

    def draws(self) -> Floats:
        return draws_of(self._rng, self.of_answer, self._users, CORRELATION)
