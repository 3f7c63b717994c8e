"""How well `lookahead` plays, and how long it thinks, beside the first release's."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

import referee
from benchmarks.measure import ROOT, Bench, Row, process
from benchmarks.release import NO_RELEASE, RELEASE, checkouts
from referee.engine import flow, random_moves
from referee.game import Game, Move
from referee.simulation.lookahead import lookahead_choice
from referee.simulation.plan import BUDGET
from referee.simulation.statistics import share, z_score

_TIMING = """
import sys, time, referee
ruleset, players, games = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
referee.simulate(ruleset, games=1, players=players)
start = time.process_time()
result = referee.simulate(ruleset, games=games, players=["lookahead"] * players)
print((time.process_time() - start) / games / result.moves.mean)
"""
# Each with its number of players, and of games to time.
_TIMED = (
    ("bad-bones-solo", 1, 10),
    ("bad-bones", 2, 3),
    ("tic-tac-toe", 2, 20),
    ("othello", 2, 2),
    ("survival-begins", 3, 1),
)


def lookahead(bench: Bench) -> Iterator[Row]:
    yield _solo(bench.size(100, 1))
    yield _against_random(bench.size(40, 2))
    yield _tic_tac_toe(bench.size(3, 0))
    _here, *earlier = checkouts(bench.folder)
    if not earlier:
        yield Row(f"lookahead beside that of {RELEASE}", "stronger, and no slower", NO_RELEASE, None)
        return
    old = earlier[0]
    yield _against_release(old, "bad-bones", bench.size(60, 1), 0.65)
    yield _against_release(old, "othello", bench.size(30, 1), 0.5)
    for ruleset, players, games in _TIMED[: bench.size(len(_TIMED), 1)]:
        command = [sys.executable, "-c", _TIMING, ruleset, players, bench.size(games, 1)]
        times = [[float(process(command, at)) for at in (ROOT, old)] for _round in range(bench.size(3, 1))]
        now, was = map(min, zip(*times, strict=True))
        figure = f"{now / was:.2f} times: {1000 * now:.1f} against {1000 * was:.1f} ms"
        yield Row(f"processor time a move in {ruleset}", f"at most that of {RELEASE}", figure, now <= was)


def _shown(won: int, games: int) -> str:
    part = share(won, games, z_score())
    return f"{won} of {games}, {part.value:.0%} ({part.low:.0%} to {part.high:.0%})"


def _solo(games: int) -> Row:
    result = referee.simulate("bad-bones-solo", games=games, players=["lookahead"])
    figure = f"{result.rounds.mean:.2f} rounds; it wins {_shown(result.seats[0].wins.games, games)}"
    return Row("lookahead in solo bad-bones", "lasts a mean of 7 rounds", figure, result.rounds.mean >= 7)


def _against_random(games: int) -> Row:
    result = referee.simulate("bad-bones", games=games, players=["lookahead", "random"])
    won = result.seats[0].wins.games
    work = "lookahead against random in two-player bad-bones"
    return Row(work, "wins at least 70%", _shown(won, games), won >= 0.7 * games)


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
    return Row("lookahead against perfect play in tic-tac-toe", "never loses", figure, not lost)


def _against_release(old: Path, ruleset: str, games: int, least: float) -> Row:
    ends = [_match(old, ruleset, number) for number in range(games)]
    won, lost = ends.count((True, False)), ends.count((False, True))
    work = f"lookahead against that of {RELEASE} in two-player {ruleset}"
    figure = f"{_shown(won, games)}; it loses {lost}"
    return Row(work, f"wins at least {least:.0%}", figure, won >= least * games)


def _match(old: Path, ruleset: str, number: int) -> tuple[bool, bool]:
    """Whether today's player won, and whether the release's did. They change seats from game to game."""
    names, ours, told = ["Ann", "Bo"], number % 2, 0
    game, random = referee.load_rules(ruleset).start(names, seed=number), Random(number)
    command = [sys.executable, ROOT / "benchmarks" / "rival.py", json.dumps([ruleset, names, str(number)])]
    pipe, environment = subprocess.PIPE, os.environ | {"PYTHONPATH": str(old)}
    with subprocess.Popen(command, cwd=old, env=environment, stdin=pipe, stdout=pipe, text=True) as rival:
        assert rival.stdin and rival.stdout
        while not game.finished:
            if (seat := random_moves.in_random_order(game._state, random)[0]) == ours:
                game.play(_chosen(game, seat, random))
                continue
            made = [f"{move.player}: {move.text}" for move in game.moves]
            print(json.dumps([made[told:], seat]), file=rival.stdin, flush=True)
            told = len(made)
            game.play(rival.stdout.readline().strip())
    return names[ours] in game.winners, names[1 - ours] in game.winners
