from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from response_feedback.analysis.models import shown_rate
from response_feedback.analysis.report.arms import by_size, compare_groups, shown_reasons
from response_feedback.analysis.report.models import Arm, Reasons
from response_feedback.analysis.sums.groups import UNITS_PER_USD, Group
from response_feedback.thumbs.thumb import Reason

from .intervals import DownRate, _shared_pull


class Vote(NamedTuple):
    user_id: str
    is_down: bool
    reason: Reason | None
    cost_usd: float | None


Arms = Mapping[str, Sequence[Vote]]


def down_rate(votes: Sequence[Vote]) -> DownRate:
    thumbs = Counter(vote.user_id for vote in votes)
    downs = Counter(vote.user_id for vote in votes if vote.is_down)
    return DownRate({user: (n - downs[user], downs[user]) for user, n in thumbs.items()})


def reasons(votes: Sequence[Vote]) -> Reasons:
    return shown_reasons(_reasons_in(votes))


def largest_first(arms: Arms) -> list[str]:
    return by_size({key: len(votes) for key, votes in arms.items()})


def compare(
    arms: Arms, reference: str, *, minimum_n: int, margin: float, order: Sequence[str] = ()
) -> list[Arm]:
    rates, groups = {key: down_rate(votes) for key, votes in arms.items()}, {}
    for key, votes in arms.items():
        units = [round(one.cost_usd * UNITS_PER_USD) for one in votes if one.cost_usd is not None]
        groups[key] = Group(rates[key], _reasons_in(votes), len(units), sum(units))
    pulls = {key: _shared_pull(rate, rates[reference]) for key, rate in rates.items()}
    compared = compare_groups(groups, reference, pulls, minimum_n=minimum_n, margin=margin)
    return [compared[key] for key in order or largest_first(arms) if key in arms]


def _reasons_in(votes: Sequence[Vote]) -> Counter[Reason | None]:
    return Counter(vote.reason for vote in votes if vote.is_down)
