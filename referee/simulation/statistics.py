"""Confidence intervals. The standard library has the normal distribution, and these need little more."""

from collections import Counter
from collections.abc import Callable
from math import ceil, fsum, log10, sqrt
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
# With fewer games than this, no interval for a mean is to be trusted.
FEWEST_FOR_A_MEAN = 10
# The advised number of games has 80% power to detect the smallest difference that matters.
_POWER = NormalDist().inv_cdf(0.8)

# How many games gave each pair of values. None stands for a game that has no such value.
Pairs = Counter[tuple[int | None, int | None]]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class PairedDifference(NamedTuple):
    """The mean of first minus second over the pairs. `estimate` is None if there are too few values.

    `games_needed` is set if the interval includes zero and can't rule out a difference that matters.
    """

    estimate: Estimate | None
    games_needed: int | None

    @property
    def beyond_noise(self) -> bool:
        return self.estimate is not None and not self.estimate.low <= 0 <= self.estimate.high

    def detectable(self, z: float) -> float | None:
        """The smallest true difference that this many games would show about four times in five."""
        return self.estimate and (self.estimate.high - self.estimate.low) / 2 * (1 + _POWER / z)


class Sample(NamedTuple):
    size: int
    mean: float
    variance: float

    @classmethod
    def of(cls, counts: Counter[int]) -> "Sample":
        """The sample with these counts. It sums whole numbers, so that their order can't change a digit."""
        count = counts.total()
        total, squares = (sum(times * value**power for value, times in counts.items()) for power in (1, 2))
        variance = (count * squares - total**2) / (count * (count - 1)) if count > 1 else 0.0
        return cls(count, total / count if count else 0.0, variance)


def z_score(questions: int = 1) -> float:
    """The z for which that many intervals all hold at once (Bonferroni)."""
    return NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / (2 * questions))


def share(count: int, total: int, z: float) -> Estimate:
    """Wilson's interval, which stays sound near 0 and 1 and for few games."""
    value, pull = count / total, z * z / total
    middle = (value + pull / 2) / (1 + pull)
    half = sqrt(pull * value * (1 - value) + pull * pull / 4) / (1 + pull)
    return Estimate(value, middle - half if count else 0.0, middle + half if count < total else 1.0)


def sides(pairs: Pairs) -> tuple[Counter[int], Counter[int]]:
    """The counts of the first values of the pairs, and of the second."""
    both = Counter[int](), Counter[int]()
    for pair, times in pairs.items():
        for counts, value in zip(both, pair, strict=True):
            if value is not None:
                counts[value] += times
    return both


def share_difference(pairs: Pairs, z: float, matters: float) -> PairedDifference:
    """Tango's interval for pairs of 0 and 1. It excludes zero exactly when McNemar's test would.

    A continuity correction of half a game keeps it sound for rare events.
    """
    games, more, fewer = pairs.total(), pairs[1, 0], pairs[0, 1]

    def fits(gap: float) -> bool:
        lean = more + fewer - (2 * games - more + fewer) * gap
        rate = (lean + sqrt(max(0.0, lean**2 + 8 * games * fewer * gap * (1 - gap)))) / (4 * games)
        variance = max(0.0, games * (2 * rate + gap * (1 - gap)))
        return abs(more - fewer - games * gap) - 0.5 <= z * sqrt(variance)

    value = (more - fewer) / games
    estimate = Estimate(value, _edge(fits, value, -1.0), _edge(fits, value, 1.0))
    half = (estimate.high - estimate.low) / 2
    if half <= matters or not fits(0.0):
        return PairedDifference(estimate, None)
    return PairedDifference(estimate, _round_up((games + z * z) * (half / matters * (1 + _POWER / z)) ** 2))


def _edge(fits: Callable[[float], bool], inside: float, outside: float) -> float:
    """The point at which `fits` stops holding, by bisection."""
    for _halving in range(40):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if fits(middle) else (inside, middle)
    return outside


def mean_difference(pairs: Pairs, z: float, matters: float) -> PairedDifference:
    """The score-test interval for the difference of paired means. Unpaired values are used too.

    It is wider than Student's interval for few games, and doesn't assume normality when the two
    sides are alike.
    """
    counts = sides(pairs)
    one, other = map(Sample.of, counts)
    games, size = pairs.total(), min(one.size, other.size)
    if not size:
        return PairedDifference(None, None)

    def pull(value: int | None, sample: Sample) -> float:
        return 0.0 if value is None else (value - sample.mean) / sample.size

    variance = fsum(times * (pull(x, one) - pull(y, other)) ** 2 for (x, y), times in pairs.items())
    # Even if all sampled pairs agree, a few games in a hundred could differ by the whole range.
    unmet = z * z * span(counts[0] + counts[1])
    enough = max(variance * size * ((z + _POWER) / matters) ** 2 + z * z, 1.5 * unmet / matters)
    games_needed = _round_up(max(enough, 1.5 * size) * games / size)
    if size < max(FEWEST_FOR_A_MEAN, z * z + 1):
        return PairedDifference(None, games_needed)
    value, half = one.mean - other.mean, z * sqrt(variance * size / (size - z * z)) + 0.5 / size
    if abs(value) <= half:
        half = max(half, unmet / (size + z * z))
    settled = half <= matters or abs(value) > half
    return PairedDifference(Estimate(value, value - half, value + half), None if settled else games_needed)


def span(counts: Counter[int]) -> int:
    """The largest value minus the smallest, but at least 1."""
    return max(1, max(counts, default=0) - min(counts, default=0))


def _round_up(games: float) -> int:
    """Rounds a number of games up to at most two significant figures, as it is only an estimate."""
    step: int = 10 ** max(1, int(log10(games)) - 1)
    return ceil(games / step) * step
