"""Spread a benchmark over the machine's cores, and say how long it took."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context


@contextmanager
def timed_pool() -> Iterator[Executor]:
    # Each core has a process, so numpy's own threads would only spin.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    before = os.times()
    # A spawned worker reads that setting afresh, and its time counts as a child's.
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        yield pool
    *cpu, wall = ((end - start) / 60 for start, end in zip(before, os.times(), strict=True))
    print(f"\nThat took {wall:.1f} minutes, and {sum(cpu):.1f} minutes of CPU.\n")
