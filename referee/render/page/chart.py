"""Lays out the chart of the scores after each round. Places are percentages of the plot."""

from collections.abc import Mapping, Sequence
from itertools import count, groupby
from typing import NamedTuple

# A line is told from the others by its marker and its dashes, as well as by its colour.
_MARKERS = ("circle", "square", "triangle", "diamond", "star", "cross", "hexagon")
_STYLES = 6
_MOST_MARKERS = 16


class Series(NamedTuple):
    name: str
    style: int
    marker: str
    line: str
    markers: list[tuple[float, float]]


class Chart(NamedTuple):
    """`rounds` has the x of every round; `across` and `up` have the labelled ones, and the scores' y."""

    series: list[Series]
    rounds: dict[int, float]
    across: dict[int, float]
    up: dict[int, float]


def chart(names: Sequence[str], scores: Mapping[int, Sequence[int | None]]) -> Chart | None:
    """None where there is nothing to draw a line through."""
    known = [score for row in scores.values() for score in row if score is not None]
    if len(scores) < 2 or not known:
        return None
    tick = _tick(max(known) - min(known), 5)
    low = min(known) // tick * tick
    high = max(-(-max(known) // tick) * tick, low + tick)
    rounds = {round_: round(100 * index / (len(scores) - 1), 2) for index, round_ in enumerate(scores)}

    def y(score: int) -> float:
        return round(100 * (high - score) / (high - low), 2)

    series, gap = [], _tick(len(rounds), _MOST_MARKERS)
    for seat, name in enumerate(names):
        points = [
            None if (score := row[seat]) is None else (rounds[round_], y(score))
            for round_, row in scores.items()
        ]
        runs = [list(filter(None, run)) for drawn, run in groupby(points, bool) if drawn]
        line = "".join("M" + " ".join(f"{x:g} {y:g}" for x, y in run) for run in runs)
        markers = [point for run in runs for point in (*run[seat % gap : -1 : gap], run[-1])]
        series.append(Series(name, seat % _STYLES, _MARKERS[seat % len(_MARKERS)], line, markers))
    across = dict(list(rounds.items())[:: _tick(len(rounds), 10)])
    return Chart(series, rounds, across, {score: y(score) for score in range(low, high + 1, tick)})


def _tick(span: int, most: int) -> int:
    """The least round number that cuts a span into at most so many parts."""
    ticks = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(tick for tick in ticks if span <= tick * most))
