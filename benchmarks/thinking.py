"""How well `lookahead` plays."""

from collections.abc import Iterator
from functools import cache
from random import Random

import referee
from benchmarks.measure import Bench, Row
from referee.engine import flow
from referee.game import Game, Move
from referee.simulation.lookahead import lookahead_choice
from referee.simulation.plan import BUDGET
from referee.simulation.statistics import share, z_score


def lookahead(bench: Bench) -> Iterator[Row]:
    yield _solo(bench.size(100, 1))
    yield _against_random(bench.size(40, 2))
    yield _tic_tac_toe(bench.size(3, 0))


def _shown(won: int, games: int) -> str:
    part = share(won, games, z_score())
    return f"{won} of {games}, {part.value:.0%} ({part.low:.0%} to {part.high:.0%})"


def _solo(games: int) -> Row:
    result = referee.simulate("bad-bones-solo", games=games, players=["lookahead"])
    figure = f"{result.rounds.mean:.2f} rounds; it wins {_shown(result.seats[0].wins.games, games)}"
    return Row("lookahead in solo bad-bones", figure, "lasts a mean of 7 rounds", result.rounds.mean >= 7)


def _against_random(games: int) -> Row:
    result = referee.simulate("bad-bones", games=games, players=["lookahead", "random"])
    won = result.seats[0].wins.games
    work = "lookahead against random in two-player bad-bones"
    return Row(work, _shown(won, games), "wins at least 70%", won >= 0.7 * games)


def _chosen(game: Game, seat: int, random: Random) -> Move:
    choice = lookahead_choice(game._state, seat, BUDGET, random)
    assert choice
    return Move(game._state.setting, seat, choice[1].kind, choice[2], True)


def _tic_tac_toe(seeds: int) -> Row:
    """Every table that can arise, so that whatever the opponent plays is covered."""
    tables: dict[str, Game] = {}

    @cache
    def worth(key: str) -> int:
        """To whoever is to move, with perfect play."""
        game = tables[key]
        return (
            -len(game.winners) if game.finished else max(-worth(after(game, m)) for m in game.legal_moves())
        )

    def after(game: Game, move: Move) -> str:
        (game := game.copy()).play(move)
        tables.setdefault(key := repr(game._state.game), game)
        return key

    tables["start"] = referee.load_rules("tic-tac-toe").start(["X", "O"])
    worth("start")
    safe = [key for key, game in tables.items() if not game.finished and worth(key) >= 0]
    tries = [(key, seed) for key in safe for seed in range(seeds)] or [("start", 0)]
    lost = 0
    for key, seed in tries:
        game = tables[key]
        lost += worth(after(game, _chosen(game, flow.movers(game._state)[0], Random(f"{seed} {key}")))) > 0
    figure = f"{lost} losing moves in {len(tries):,} choices, on all {len(safe):,} tables that aren't lost"
    return Row("lookahead against perfect play in tic-tac-toe", figure, "never loses", not lost)
