"""Random games through the Python API, beside OpenSpiel."""

from collections.abc import Callable, Iterator
from importlib import import_module
from random import Random

import referee
from benchmarks.measure import Bench, Row, side_by_side


def tic_tac_toe(bench: Bench) -> Iterator[Row]:
    yield _beside("tic-tac-toe", "python_tic_tac_toe", bench.size(2_000, 50), 1.5, bench)


def othello(bench: Bench) -> Iterator[Row]:
    yield _beside("othello", "othello", bench.size(100, 3), 1 / 25, bench)


def _beside(ruleset: str, peer: str, games: int, least: float, bench: Bench) -> Row:
    work, rounds = f"random {ruleset} games", bench.size(7, 1)
    target = f"at least {least:g} times OpenSpiel's {peer}"
    ours = _ours(ruleset, games)
    # The faster player gets more games, so that both are timed over a like stretch.
    their_games = games * max(1, round(1 / least))
    if (theirs := _theirs(peer, their_games)) is None:
        rate = games / side_by_side(rounds, ours)[0]
        return Row(work, target, f"{rate:,.0f} games a second; open_spiel isn't installed", None)
    our_time, their_time = side_by_side(rounds, ours, theirs)
    rate, their_rate = games / our_time, their_games / their_time
    figure = f"{rate / their_rate:.3g} times: {rate:,.0f} against {their_rate:,.0f} games a second"
    return Row(work, target, figure, rate / their_rate >= least)


def _ours(ruleset: str, games: int) -> Callable[[], None]:
    rules, random = referee.load_rules(ruleset), Random(1)

    def play() -> None:
        for _game in range(games):
            game = rules.start(["Ann", "Bo"])
            while not game.finished:
                game.play(random.choice(game.legal_moves()))

    return play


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
