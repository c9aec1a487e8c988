"""One rollout, asked about every day. Each function is one run, and gives every answer."""

import random
from collections import defaultdict
from collections.abc import Hashable
from itertools import accumulate

from benchmarks.raters import geometric, heavy_tail, leaning, raters_giving
from benchmarks.verdicts.oracle import ByUser, Raters, add_thumb, compare
from response_feedback.analysis.decision.daily import choose
from response_feedback.analysis.decision.models import Choice
from response_feedback.settings import USUAL_MINIMUM_N

MARGIN = 0.05
MOSTLY_ONE_EACH = geometric(1.25)

ByDay = dict[Hashable, ByUser]  # These days are busy enough for each to be a period of its own.


def split_by_user(rng: random.Random, candidate_rate: float, days: int) -> list[Choice]:
    """25 thumbs an arm a day, mostly from different people. Control is 20% down."""
    candidate: ByDay = defaultdict(dict)
    control: ByDay = defaultdict(dict)
    choices = []
    for day in range(days):
        for name, arm, rate in (
            ("candidate", candidate, candidate_rate),
            ("control", control, 0.2),
        ):
            for user, thumbs in raters_giving(rng, 25, MOSTLY_ONE_EACH, f"{name}-{day}"):
                own_rate = leaning(rng, rate)
                for _ in range(thumbs):
                    add_thumb(arm[day], user, is_down=rng.random() < own_rate)
        choices.append(_decision(candidate, control, MARGIN))
    return choices


def tenth_of_turns_with_harsh_heavy_raters(rng: random.Random, days: int) -> list[Choice]:
    """Equal arms and 500 thumbs a day, from 3,000 people. Heavy raters are 40% down, others 15%."""
    keenness = [heavy_tail(rng) for _ in range(3000)]
    users = [(str(n), leaning(rng, 0.4 if keen >= 10 else 0.15)) for n, keen in enumerate(keenness)]
    candidate: ByDay = defaultdict(dict)
    control: ByDay = defaultdict(dict)
    choices, odds = [], list(accumulate(keenness))
    for day in range(days):
        for user, own_rate in rng.choices(users, cum_weights=odds, k=500):
            arm = candidate if rng.random() < 0.1 else control
            add_thumb(arm[day], user, is_down=rng.random() < own_rate)
        # With a narrow margin "keep" seldom comes first, so a false roll-back has every chance.
        choices.append(_decision(candidate, control, margin=0.01))
    return choices


def _decision(candidate: ByDay, control: ByDay, margin: float) -> Choice:
    comparison = compare(Raters(candidate), Raters(control))
    return choose(comparison, margin, USUAL_MINIMUM_N)[0]
