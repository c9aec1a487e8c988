"""Quantiles of Student's t, which the standard library lacks and scipy is too large to ship for."""

from functools import lru_cache
from math import cos, pi, sin, sqrt, tan
from statistics import NormalDist

# From here the series below is slow, and three corrections to the normal are within 1e-4.
_MANY_DEGREES = 100


@lru_cache(maxsize=1024)
def critical_t(alpha: float, degrees: int) -> float:
    """The t for which the chance of |T| > t is `alpha`."""
    if degrees >= _MANY_DEGREES:
        z = -NormalDist().inv_cdf(alpha / 2)
        return (
            z
            + (z**3 + z) / (4 * degrees)
            + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees**2)
            + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * degrees**3)
        )
    low, high = 0.0, pi / 2
    for _ in range(44):
        middle = (low + high) / 2
        low, high = (middle, high) if _within(middle, degrees) < 1 - alpha else (low, middle)
    return sqrt(degrees) * tan(high)


def _within(angle: float, degrees: int) -> float:
    """The chance of |T| < sqrt(degrees) * tan(angle): a finite series for whole degrees."""
    odd, cosine = degrees % 2, cos(angle)
    total, term = 0.0, cosine if odd else 1.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    return (angle + sin(angle) * total) * 2 / pi if odd else sin(angle) * total
