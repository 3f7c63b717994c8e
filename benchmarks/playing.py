"""Random games through the Python API, beside OpenSpiel."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from random import Random

import referee
from benchmarks.measure import Bench, Row, side_by_side


def tic_tac_toe(bench: Bench) -> Iterator[Row]:
    yield _beside("tic-tac-toe", "python_tic_tac_toe", bench.size(2_000, 50), 1.5, bench)


def othello(bench: Bench) -> Iterator[Row]:
    yield _beside("othello", "othello", bench.size(100, 3), 1 / 7, bench)


def _beside(ruleset: str, peer: str, games: int, least: float, bench: Bench) -> Row:
    work, target = f"Random `{ruleset}` in Python, against OpenSpiel's `{peer}`", f"{least:.2g}"
    # The faster player gets more games, so that both are timed over a like stretch.
    their_games = games * max(1, round(1 / least))
    theirs = _theirs(peer, their_games)
    ours = partial(_ours, referee.load_rules(ruleset), games, Random(bench.seed))
    times = side_by_side(bench.size(7, 1), ours, *filter(None, [theirs]))
    rate = games / times[0]
    if theirs is None:
        return Row(work, f"{rate:,.0f} games a second; open_spiel isn't installed", target)
    ratio = rate / (their_games / times[1])
    return Row(work, f"{ratio:.2f}: {rate:,.0f} games a second", target, ratio >= least)


def _ours(rules: referee.Rules, games: int, random: Random) -> None:
    for _game in range(games):
        game = rules.start(["Ann", "Bo"])
        while not game.finished:
            game.play(random.choice(game.legal_moves()))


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
