"""Synthetic users, whose own thumbs are more alike than other people's."""

import random
from collections.abc import Callable, Iterator
from itertools import count
from math import ceil, log
from typing import NamedTuple

CORRELATION = 0.2

ThumbsPerUser = Callable[[random.Random], int]


def geometric(mean: float) -> ThumbsPerUser:
    return lambda rng: ceil(log(1 - rng.random()) / log(1 - 1 / mean)) or 1


def heavy_tail(rng: random.Random) -> int:
    """Pareto with shape 1.2, cut at 500: most users give one thumb, and a few give hundreds."""
    return min(int(rng.paretovariate(1.2)), 500)


def leaning(rng: random.Random, rate: float) -> float:
    """One user's own down rate, where the users' mean is `rate`."""
    size = 1 / CORRELATION - 1
    return rng.betavariate(rate * size, (1 - rate) * size)


class Rater(NamedTuple):
    name: str
    thumbs: int


def raters_giving(
    rng: random.Random, thumbs: int, thumbs_per_user: ThumbsPerUser, prefix: str
) -> Iterator[Rater]:
    """As many as it takes to give exactly that many thumbs."""
    names = (f"{prefix}-{number}" for number in count())
    while thumbs > 0:
        given = min(thumbs_per_user(rng), thumbs)
        thumbs -= given
        yield Rater(next(names), given)
