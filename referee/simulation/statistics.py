"""Confidence intervals. The standard library has the normal distribution, and these need little more."""

from collections import Counter
from math import hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
# With fewer games than this, no interval for a mean is to be trusted.
FEWEST_FOR_A_MEAN = 10


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Sample(NamedTuple):
    size: int
    mean: float
    variance: float

    @classmethod
    def of(cls, counts: Counter[int]) -> "Sample":
        """Sums whole numbers, so that the order of the games can't change the last digit."""
        count = counts.total()
        total, squares = (sum(times * value**power for value, times in counts.items()) for power in (1, 2))
        variance = (count * squares - total**2) / (count * (count - 1)) if count > 1 else 0.0
        return cls(count, total / count if count else 0.0, variance)


def z_score(questions: int = 1) -> float:
    """Wide enough for that many intervals to hold all at once (Bonferroni)."""
    return NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / (2 * questions))


def share(count: int, total: int, z: float) -> Estimate:
    """Wilson's interval, which stays sound near 0 and 1 and for few games."""
    value, pull = count / total, z * z / total
    middle = (value + pull / 2) / (1 + pull)
    half = sqrt(pull * value * (1 - value) + pull * pull / 4) / (1 + pull)
    return Estimate(value, middle - half if count else 0.0, middle + half if count < total else 1.0)


def share_difference(one: Estimate, other: Estimate) -> Estimate:
    """Newcombe's interval, from the two Wilson intervals."""
    value = one.value - other.value
    down = hypot(one.value - one.low, other.high - other.value)
    up = hypot(one.high - one.value, other.value - other.low)
    return Estimate(value, value - down, value + up)


def mean_difference(one: Sample, other: Sample, z: float) -> Estimate | None:
    """Welch's interval, with Student's t from its expansion around z. None for too few games."""
    if (freedom := min(one.size, other.size) - 1) < FEWEST_FOR_A_MEAN - 1:
        return None
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    value, half = one.mean - other.mean, t * sqrt(one.variance / one.size + other.variance / other.size)
    return Estimate(value, value - half, value + half)


def median(counts: Counter[int]) -> float:
    ordered = sorted(counts.elements())
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2
