"""One rollout, asked about every day. Each function is one run, and gives every answer."""

import random
from collections import defaultdict
from datetime import date, timedelta
from itertools import accumulate

from benchmarks.raters import geometric, heavy_tail, leaning, raters_giving
from response_feedback.analysis.decision.looks import ByDay, looks
from response_feedback.analysis.decision.models import Choice
from response_feedback.analysis.strata import add_users
from response_feedback.settings import USUAL_MINIMUM_N

FIRST_DAY = date(2026, 6, 1)
MARGIN = 0.05
MOSTLY_ONE_EACH = geometric(1.25)


def split_by_user(rng: random.Random, candidate_rate: float, days: int) -> list[Choice]:
    """25 thumbs an arm a day, mostly from different people. Control is 20% down."""
    candidate, control = _no_thumbs(), _no_thumbs()
    for day in _days(days):
        for name, arm, rate in (
            ("candidate", candidate, candidate_rate),
            ("control", control, 0.2),
        ):
            for user, thumbs in raters_giving(rng, 25, MOSTLY_ONE_EACH, f"{name}-{day}"):
                own_rate = leaning(rng, rate)
                downs = sum(rng.random() < own_rate for _ in range(thumbs))
                arm[day][()][user] = thumbs - downs, downs
    return _decisions(candidate, control, days)


def tenth_of_turns_with_harsh_heavy_raters(rng: random.Random, days: int) -> list[Choice]:
    """Equal arms and 500 thumbs a day, from 3,000 people. Heavy raters are 40% down, others 15%."""
    keenness = [heavy_tail(rng) for _ in range(3000)]
    users = [(str(n), leaning(rng, 0.4 if keen >= 10 else 0.15)) for n, keen in enumerate(keenness)]
    candidate, control, odds = _no_thumbs(), _no_thumbs(), list(accumulate(keenness))
    for day in _days(days):
        for user, own_rate in rng.choices(users, cum_weights=odds, k=500):
            arm = candidate if rng.random() < 0.1 else control
            add_users(arm[day][()], {user: (0, 1) if rng.random() < own_rate else (1, 0)})
    # With a narrow margin "keep" seldom comes first, so a false roll-back has every chance.
    return _decisions(candidate, control, days, margin=0.01)


def _no_thumbs() -> ByDay:
    return defaultdict(lambda: {(): {}})


def _days(count: int) -> list[date]:
    return [FIRST_DAY + timedelta(days=number) for number in range(count)]


def _decisions(candidate: ByDay, control: ByDay, days: int, margin: float = MARGIN) -> list[Choice]:
    history = looks(candidate, control, FIRST_DAY, _days(days)[-1], margin, USUAL_MINIMUM_N)
    return [look.decision for look, _ in history]
