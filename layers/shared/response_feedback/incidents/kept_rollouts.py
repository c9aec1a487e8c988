"""Find the kept rollouts whose answers are among those that got worse, by the answers' marks."""

from collections.abc import Iterator

from response_feedback.analysis.statistics.movement import Excess
from response_feedback.incidents.evidence import Evidence, during
from response_feedback.incidents.expected import Expected
from response_feedback.incidents.horizons import NEW_FOR_HOURS, Period
from response_feedback.incidents.models import KeptRollout
from response_feedback.incidents.series import KEPT_ROLLOUTS, rollouts_in

SURELY_WORSE = 9  # This is on the scale of a squared z.
LEAST_PART = 0.25  # Some answers got worse with the rest if they rose by this part of the whole.
NEARLY_ALL = 0.95
LEAST_SETTLED = 20


def kept_rollouts_in(
    evidence: Evidence, recent: Period, usual: Period, expected: Expected
) -> Iterator[KeptRollout]:
    """`evidence` holds only the incident's series."""
    arms = [one for one in evidence.tallies.ages if one.dimension == KEPT_ROLLOUTS.name]
    if not arms:
        return
    whole = _excess(evidence, recent, usual, expected)

    def got_worse(part: Excess) -> bool:
        is_sure = part.deviance / evidence.noise.design_effect > SURELY_WORSE
        return is_sure and part.gap > LEAST_PART * whole.gap

    for name in sorted({name for one in arms for name in rollouts_in(one)}):
        marked = " OR ".join(evidence.holds(one) for one in arms if name in rollouts_in(one))
        own, others = (
            _excess(evidence.where(condition), recent, usual, expected)
            for condition in (marked, f"NOT ({marked})")
        )
        share = own.size / whole.size
        if share >= NEARLY_ALL or got_worse(own):
            yield KeptRollout(name=name, share=round(share, 4), others_too=got_worse(others))


def _excess(evidence: Evidence, recent: Period, usual: Period, expected: Expected) -> Excess:
    """Answers are set against their own past if they have one, and else against work like them."""
    past = evidence.figures(during(Period(max(usual.newer, NEW_FOR_HOURS), usual.older)))
    own_rate = past.down_rate if past.n >= LEAST_SETTLED else None
    return Excess.total(
        Excess(cell.size, cell.hits, cell.size * rate)
        for cell in evidence.cells(recent, by_hour=False)
        for rate in [expected.rate_of(cell) if own_rate is None else own_rate]
    )
