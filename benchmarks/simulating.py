"""`referee simulate`: what a second process gains, and how well lookahead plays."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import referee
from benchmarks.measure import REFEREE, Bench, Row, process, side_by_side
from referee.simulation.statistics import share, z_score


def jobs(bench: Bench) -> Iterator[Row]:
    games, outputs = bench.size(500, 10), set()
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
