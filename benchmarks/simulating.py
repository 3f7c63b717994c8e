"""`referee simulate`: what more processes gain, and how long a balance question takes."""

import json
import time
from collections.abc import Iterator

from benchmarks.measure import REFEREE, Bench, Row, duration, process, side_by_side


def jobs(bench: Bench) -> Iterator[Row]:
    games, outputs = bench.size(1_500, 10), set()
    command = [*REFEREE, "simulate", "bad-bones", "--json", "--seed", bench.seed, "--games", games, "--jobs"]
    one, two = side_by_side(
        bench.size(2, 1),
        lambda: outputs.add(process([*command, 1])),
        lambda: outputs.add(process([*command, 2])),
    )
    if len(outputs) > 1:
        raise SystemExit("the results depend on --jobs")
    figure = f"{one / two:.2f}: {games / two:.0f} games a second"
    yield Row("`simulate` in two processes, against one", figure, "1.7", one / two >= 1.7)


def balance(bench: Bench) -> Iterator[Row]:
    words = ["simulate", "tar-pit", "--vs", "bad-bones", "--json", "--seed", bench.seed]
    for players in ("random,random", "lookahead,lookahead"):
        command = [*REFEREE, *words, "--players", players, *["--games", 1, "--budget", 9] * bench.quick]
        start = time.perf_counter()
        result = json.loads(process(command))
        taken = time.perf_counter() - start
        tried = result["rules"]["tar-holds"]["games"]
        figure = f"{duration(taken)}, {result['games']:,} pairs; the tar held a skeleton in {tried:,}"
        work = f"`simulate tar-pit --vs bad-bones`, {players.partition(',')[0]}"
        yield Row(work, figure, "about 60 s", taken <= 65)
