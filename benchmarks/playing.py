"""Random games through the Python API, beside OpenSpiel."""

import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from math import inf
from pathlib import Path
from random import Random

from benchmarks.measure import Bench, Row, process, seconds
from benchmarks.release import NO_RELEASE, RELEASE, checkouts

# In a process of its own, so that it can be any checkout's referee. It prints the seconds that play took.
_PLAYOUTS = """
import random, sys, time, referee
rules, choose = referee.load_rules(sys.argv[1]), random.Random(1).choice
start = time.perf_counter()
for _game in range(int(sys.argv[2])):
    game = rules.start(["Ann", "Bo"])
    while not game.finished:
        game.play(choose(game.legal_moves()))
print(time.perf_counter() - start)
"""


def tic_tac_toe(bench: Bench) -> Iterator[Row]:
    yield _beside("tic-tac-toe", "python_tic_tac_toe", bench.size(2_000, 50), 1.5, bench)


def othello(bench: Bench) -> Iterator[Row]:
    yield _beside("othello", "othello", bench.size(100, 3), 1 / 7, bench)


def _beside(ruleset: str, peer: str, games: int, least: float, bench: Bench) -> Row:
    work, target = f"random {ruleset} games", f"at least {least:.3g} times OpenSpiel's {peer}"
    # The faster player gets more games, so that both are timed over a like stretch.
    their_games = games * max(1, round(1 / least))
    theirs, places = _theirs(peer, their_games), checkouts(bench.folder)
    times = [
        [seconds(theirs) if theirs else inf, *(_ours(checkout, ruleset, games) for checkout in places)]
        for _round in range(bench.size(7, 1))
    ]
    their_time, *our_times = map(min, zip(*times, strict=True))
    their_rate, (rate, *earlier) = their_games / their_time, (games / taken for taken in our_times)
    before = f"{RELEASE}: {earlier[0]:,.0f}" if earlier else NO_RELEASE
    if theirs is None:
        return Row(work, target, f"{rate:,.0f} games a second; {before}; open_spiel isn't installed", None)
    figure = f"{rate / their_rate:.3g} times: {rate:,.0f} against {their_rate:,.0f} games a second; {before}"
    return Row(work, target, figure, rate / their_rate >= least)


def _ours(checkout: Path, ruleset: str, games: int) -> float:
    return float(process([sys.executable, "-c", _PLAYOUTS, ruleset, games], checkout))


def _theirs(name: str, games: int) -> Callable[[], None] | None:
    try:
        pyspiel = import_module("pyspiel")
        import_module("open_spiel.python.games.tic_tac_toe")
    except ImportError:
        return None
    rules, random = pyspiel.load_game(name), Random(1)

    def play() -> None:
        for _game in range(games):
            state = rules.new_initial_state()
            while not state.is_terminal():
                state.apply_action(random.choice(state.legal_actions()))

    return play
