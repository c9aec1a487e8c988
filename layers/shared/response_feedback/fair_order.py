"""Share limited time among users, so that one with a great deal cannot crowd out the rest."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def in_fair_order(tasks: Iterable[T], user_of: Callable[[T], str]) -> list[T]:
    """Every user's first task, then every user's second, and so on, each in the order given."""
    seen: Counter[str] = Counter()

    def round_of(task: T) -> int:
        user = user_of(task)
        seen[user] += 1
        return seen[user]

    numbered = [(round_of(task), task) for task in tasks]
    return [task for _, task in sorted(numbered, key=lambda pair: pair[0])]
