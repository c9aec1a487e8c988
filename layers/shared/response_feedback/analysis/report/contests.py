"""The pairs of arms that a report compares, with all that is known of each but its thumbs' rate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.guardrails import Guarded, breaches
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.models import Saving
from response_feedback.analysis.question import Scope
from response_feedback.analysis.report.references import pairs_for_the_unrated, pairs_to_compare
from response_feedback.analysis.savings import ArmSpend
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.sums.groups import Groups
from response_feedback.analysis.sums.guardrails import Guardrails
from response_feedback.analysis.sums.pairs import Pair
from response_feedback.analysis.sums.spend import arm_costs
from response_feedback.analysis.sums.timing import in_periods, is_before_after, slots_of

NO_THUMBS = Share(users=0, n=0, hits=0, squared_sizes=0, squared_influences=0)


class Contest(NamedTuple):
    dimension: Dimension
    arm: str
    reference: str
    rates: tuple[Share, Share]  # Of all their thumbs.
    codes: tuple[int, int] | None  # None unless both have thumbs.
    like_for_like: Pair
    at_the_same_time: Pair | None  # None if they must be compared across time.
    guarded: Guarded
    saving: Saving | None
    spends: Sequence[ArmSpend]


def contests(
    name: Dimension,
    question: Scope,
    loaded: Loaded,
    groups: Groups,
    baseline: str | None,
    minimum_n: int,
) -> Iterator[Contest]:
    column = loaded.arms.merged[name]
    rates = {key: group.rate for key, group in groups.of(column).items()}
    costs, guardrails = (
        arm_costs(question, loaded, name, minimum_n),
        Guardrails(question, loaded, name),
    )
    sizes = {key: rate.n for key, rate in rates.items()}
    baseline = baseline and loaded.arms.shown(name, declaration(name).merged(baseline))
    rated = pairs_to_compare(name, sizes, costs, baseline, question.calendar)
    answers = {key: spend.answers for key, spend in costs.every_answer.items()}
    for arm, reference in [*rated, *pairs_for_the_unrated(name, answers, sizes, rated)]:
        guarded, has_thumbs = guardrails.of(arm, reference), (arm, reference) in rated
        if not (has_thumbs or breaches(guarded.guardrails)):
            continue
        pair = Pair(column.holds(arm), column.holds(reference), loaded.arms.strata(name))
        slots = slots_of(loaded.engine, pair)
        yield Contest(
            name,
            arm,
            reference,
            (rates.get(arm, NO_THUMBS), rates.get(reference, NO_THUMBS)),
            (column.codes[arm], column.codes[reference]) if has_thumbs else None,
            pair,
            None if is_before_after(name, slots, minimum_n) else in_periods(pair, slots),
            guarded,
            *costs.saving(arm, reference),
        )
