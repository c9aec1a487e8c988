"""How long an answer waited for its judges, which is no part of its own time."""

import time
from typing import NamedTuple

from response_feedback.recording.ledger import Ledger

# An answer that ends this soon after a judge in another task or thread was waiting for it.
STRAIGHT_AFTER_SECONDS = 0.1


class _Run(NamedTuple):
    ended_at: float
    began_at: float
    was_in_the_way: bool


class Judges:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._runs: list[_Run] = []
        self.one_was_cancelled = False

    def ended(self, began_at: float, error: BaseException | None, *, is_in_the_way: bool) -> None:
        """A judge is in the way if the answer's own task or thread runs it."""
        # While a call of the answer's own was still running, the time was the answer's.
        began_at = max(began_at, self._ledger.changed_at)
        self._runs.append(_Run(time.monotonic(), began_at, is_in_the_way))
        self.one_was_cancelled |= bool(error) and not isinstance(error, Exception)

    def seconds_before(self, moment: float) -> float:
        """Judges that ran side by side count once."""
        seconds, until = 0.0, moment
        for run in sorted(self._runs, reverse=True):
            was_awaited = (
                until - STRAIGHT_AFTER_SECONDS <= run.ended_at <= moment
                and self._ledger.changed_at <= run.began_at
            )
            if (run.was_in_the_way or was_awaited) and run.began_at < until:
                seconds += min(run.ended_at, until) - run.began_at
                until = run.began_at
        return seconds
