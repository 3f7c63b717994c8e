"""`referee simulate`: how fast it is, what a second process gains, and how well lookahead plays."""

import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import referee
from benchmarks.measure import REFEREE, Bench, Row, process, side_by_side
from benchmarks.release import NO_RELEASE, RELEASE, checkouts, referee_in
from referee.simulation.statistics import share, z_score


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


def lookahead(bench: Bench) -> Iterator[Row]:
    games, wins = bench.size(50, 1), []
    with ProcessPoolExecutor(2) as pool:
        for seat, players in enumerate([("lookahead", "random"), ("random", "lookahead")]):
            result = referee.simulate(
                "bad-bones", games=games, seed=seat + 1, players=players, fixed_seats=True, executor=pool
            )
            wins.append(result.seats[seat].wins.games)
    won = share(sum(wins), 2 * games, z_score())
    yield Row(
        "lookahead against random in two-player bad-bones",
        "wins at least 70%",
        f"{won.value:.0%} ({won.low:.0%} to {won.high:.0%}): {wins[0]} of {games} as P1, {wins[1]} as P2",
        won.value >= 0.7,
    )
