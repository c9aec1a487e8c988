"""Check recent thumbs for a drop in quality."""

import time
from collections.abc import Callable
from datetime import datetime

from response_feedback.analysis.load.budget import Budget
from response_feedback.analysis.load.live import LiveThumbs
from response_feedback.analysis.report.assemble import AnswersInWindow
from response_feedback.analysis.watch.check import LOOKS_BACK, Dropped, as_rated, watch
from response_feedback.analysis.watch.models import WatchResult
from response_feedback.errors import TableUnavailable
from response_feedback.table.table import Table

# Reading stops before the thumbs could fill the function's memory. It goes newest first, so that a
# very busy fleet is set against fewer earlier days.
ON_A_SCHEDULE = Budget(reading=60, joining=120)


def check_quality(
    table: Table,
    minimum_n: int,
    budget: Budget = ON_A_SCHEDULE,
    progress: Callable[[str], None] = lambda _step: None,
) -> tuple[WatchResult, list[Dropped]]:
    started, now = time.monotonic(), table.now()
    live = LiveThumbs(table, progress, time.monotonic)
    live.read(now - LOOKS_BACK, now, started + budget.reading)
    return check_answers(live.joined(now, started + budget.joining), now, minimum_n)


def check_answers(
    gathered: AnswersInWindow, now: datetime, minimum_n: int
) -> tuple[WatchResult, list[Dropped]]:
    result, dropped = watch(as_rated(gathered.answers), now, minimum_n)
    if gathered.is_cut_short and not result.series:
        raise TableUnavailable("Too few thumbs could be read in time to check them.")
    return result.model_copy(update={"truncated": gathered.is_cut_short}), dropped
