"""The comparison of two arms on every answer. See docs/statistics.md."""

from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.statistics.two_rates import TwoRates, clustered


def by_user(independent: TwoRates, arm: Share, reference: Share) -> TwoRates:
    """Widen a comparison of single answers by the design effect of the arms' plain rates."""
    shares = arm, reference
    binomial = sum(share.value * (1 - share.value) / share.n for share in shares)
    design_effect = sum(share.squared_influences for share in shares) / binomial if binomial else 1
    sides = TwoRates(
        *(
            side._replace(users=share.users, effective_users=share.effective_users)
            for side, share in zip(independent, shares, strict=True)
        )
    )
    widened = clustered(sides, design_effect * sides.binomial_variance)
    return beside_a_flawless_reference(widened, sides)


def beside_a_flawless_reference(widened: TwoRates, independent: TwoRates) -> TwoRates:
    """A reference that never fails is usual. The arm shows how alike one user's failures are."""
    arm, reference = independent
    if reference.rate > 0 or arm.rate in (0, 1):
        return widened
    effective_n = reference.effective_n * widened.arm.effective_n / arm.effective_n
    return widened._replace(reference=reference._replace(effective_n=effective_n))
