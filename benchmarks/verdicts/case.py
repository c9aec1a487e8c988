"""One row of the benchmark's table. Rows with the same `trial` and `runs` share their runs."""

from collections.abc import Callable
from math import inf
from statistics import fmean
from typing import Any, NamedTuple

from numpy.random import Generator


class Case(NamedTuple):
    name: str
    trial: Callable[[Generator], Any]
    runs: int
    at_least: float = 0
    at_most: float = inf
    is_share: bool = True
    summed_up: Callable[[list[Any]], float] = fmean
    detail: Callable[[list[Any]], str] = lambda _: ""
