"""`referee simulate`: how fast it is, and what a second process gains."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import REFEREE, Bench, Row, process, side_by_side
from benchmarks.release import NO_RELEASE, RELEASE, checkouts, referee_in


def simulate(bench: Bench) -> Iterator[Row]:
    places = checkouts(bench.folder)
    for name, games in (("bad-bones", 600), ("survival-begins", 150), ("othello", 2_000)):
        rate, *earlier = _rates(places, name, games := bench.size(games, 2), bench.size(2, 1))
        work, target = f"{games:,} random games of {name}, as a process", f"2.5 times as fast as {RELEASE}"
        if earlier:
            figure = f"{rate / earlier[0]:.2f} times: {rate:,.0f} against {earlier[0]:,.0f} moves a second"
            yield Row(work, target, figure, rate / earlier[0] >= 2.5)
        else:
            yield Row(work, target, f"{rate:,.0f} moves a second; {NO_RELEASE}", None)


def _rates(places: list[Path], name: str, games: int, rounds: int) -> list[float]:
    """In moves a second, as two checkouts don't play the same games."""
    moves: dict[Path, float] = {}

    def play(checkout: Path, games: int) -> None:
        result = json.loads(referee_in(checkout, "simulate", name, "--json", "--games", games))
        moves[checkout] = games * result["moves"]["mean"]

    for checkout in places:
        play(checkout, 1)
    times = side_by_side(rounds, *(partial(play, checkout, games) for checkout in places))
    return [moves[checkout] / taken for checkout, taken in zip(places, times, strict=True)]


def jobs(bench: Bench) -> Iterator[Row]:
    games, outputs = bench.size(1_500, 10), set()
    command = [*REFEREE, "simulate", "bad-bones", "--json", "--games", games, "--jobs"]
    one, two = side_by_side(
        bench.size(2, 1),
        lambda: outputs.add(process([*command, 1])),
        lambda: outputs.add(process([*command, 2])),
    )
    if len(outputs) > 1:
        raise SystemExit("the results depend on --jobs")
    figure = f"{one / two:.2f} times: {games / two:.0f} against {games / one:.0f} games a second"
    yield Row("simulate --jobs 2", "at least 1.7 times one job", figure, one / two >= 1.7)
