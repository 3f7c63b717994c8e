"""Running a simulation: spreading its games over processes, and gathering or saving them in order."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

from referee.files import open_new, refuse_to_overwrite
from referee.game import RulesetName, ruleset_names
from referee.render.spreadsheet import Row
from referee.simulation.plan import BUDGET, GAMES, MOVES, Experiment, Plan, PlayerKind, make_plans
from referee.simulation.playing import GameRecord, play_games
from referee.simulation.summary import LOOKS, Comparison, Simulation, Stop, Totals

# Called with the index of a plan and one of its games, in order.
Listener = Callable[[int, GameRecord], None]

# How long a comparison with no set number of games may play.
SECONDS = 55
_LARGEST_BATCH = 25
# Batches handed out and not yet gathered: enough for a large cluster, without holding every game at once.
_IN_FLIGHT = 1_000


def run(
    plans: Sequence[Plan], executor: Executor | None = None, listeners: Sequence[Listener] = ()
) -> Simulation:
    """Plays the games of one plan, or of two to compare, and sums them up.

    Plans with no set number of games are played until their comparison is clear, or the time is up.
    """
    totals = [Totals(plan) for plan in plans]
    comparison = Comparison(*plans) if len(plans) > 1 else None
    stop = Stop.COUNT if plans[0].games else Stop.TIME
    with closing(_play_in_pairs(plans, executor) if stop is Stop.TIME else _play(plans, executor)) as games:
        for index, game in games:
            totals[index].add(game)
            for listener in listeners:
                listener(index, game)
            if comparison:
                comparison.add(index, game)
                if stop is Stop.TIME and index and game.number in LOOKS and comparison.is_clear():
                    stop = Stop.CLEAR
                    break
    simulation = totals[0].summary(stop)
    if comparison:
        simulation.vs, simulation.differences = totals[1].summary(stop), comparison.differences(stop)
        simulation.seats_alike = comparison.seats_alike
    return simulation


def _play(plans: Sequence[Plan], executor: Executor | None) -> Generator[tuple[int, GameRecord], None, None]:
    """Yields all the games of each plan in turn. Batches are small, so that workers finish together."""
    games = plans[0].games or 0
    size = 1 if PlayerKind.LOOKAHEAD in plans[0].kinds else max(1, min(_LARGEST_BATCH, games // 50))
    batches = (
        (index, range(first, min(first + size, games + 1)))
        for index in range(len(plans))
        for first in range(1, games + 1, size)
    )
    with closing(_play_batches(plans, batches, executor, None)) as played:
        yield from ((index, game) for index, records in played for game in records)


def _play_in_pairs(
    plans: Sequence[Plan], executor: Executor | None
) -> Generator[tuple[int, GameRecord], None, None]:
    """Yields a game of each plan in turn, until the time is up."""
    size = 1 if PlayerKind.LOOKAHEAD in plans[0].kinds else _LARGEST_BATCH
    batches = ((index, range(first, first + size)) for first in count(1, size) for index in (0, 1))
    with closing(_play_batches(plans, batches, executor, time.time() + SECONDS)) as played:
        for (_first, mine), (_second, theirs) in zip(played, played, strict=True):
            for pair in zip(mine, theirs, strict=False):
                yield from enumerate(pair)
            if min(len(mine), len(theirs)) < size:
                return


def _play_batches(
    plans: Sequence[Plan],
    batches: Iterator[tuple[int, range]],
    executor: Executor | None,
    deadline: float | None,
) -> Generator[tuple[int, list[GameRecord]], None, None]:
    """Plays batches, each a plan's index and the numbers of its games, and yields them in order."""
    pending: deque[tuple[int, Future[list[GameRecord]]]] = deque()

    def oldest() -> tuple[int, list[GameRecord]]:
        index, future = pending.popleft()
        return index, future.result()

    try:
        for index, numbers in batches:
            if executor is None:
                yield index, play_games(plans[index], numbers, deadline)
                continue
            pending.append((index, executor.submit(play_games, plans[index], numbers, deadline)))
            if len(pending) == _IN_FLIGHT:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        for _index, future in pending:
            future.cancel()


def simulate(
    ruleset: RulesetName | Sequence[RulesetName],
    *,
    games: int | None = GAMES,
    seed: int = 1,
    players: int | Sequence[str] | None = None,
    vs: RulesetName | Sequence[RulesetName] | None = None,
    options: Mapping[str, Any] | None = None,
    rulings: Mapping[str, str] | None = None,
    max_moves: int = MOVES,
    budget: int = BUDGET,
    fixed_seats: bool = False,
    executor: Executor | None = None,
) -> Simulation:
    """Plays seeded games of a ruleset, or of a list of variants to stack, and sums them up.

    `players` is their number, or "random" or "lookahead" for each. Players of different kinds take the
    seats in turn, unless `fixed_seats`. With `games=None`, a comparison stops when its answer is clear, or
    after about a minute. Otherwise the result is the same with any `executor`, or none; it is left running.
    """
    settings = list((options or {}).items()), list((rulings or {}).items())
    stacks = ruleset_names(ruleset), ruleset_names(vs or ())
    experiment = Experiment(*stacks, games, seed, players, *settings, max_moves, budget, fixed_seats)
    return run(make_plans(experiment), executor)


class CsvWriter:
    """A listener that writes a row for each game."""

    def __init__(self, write: Callable[[Row], object], plans: Sequence[Plan]) -> None:
        self._plans = plans
        self._names = names = max((plan.names for plan in plans), key=len)
        self._write = write
        write(
            ["ruleset", "game", "status", "ending", "rounds", "moves", "winners"]
            + [f"score_{name}" for name in names]
            + ["depends_on", "stand_ins", "problem", "seating"]
        )

    def __call__(self, index: int, game: GameRecord) -> None:
        ruleset = self._plans[index].machine.ruleset
        cells: Row = [
            *(ruleset.name, game.number, game.status, game.ending, game.rounds, game.moves),
            " ".join(self._names[player] for player in game.winners),
            *game.scores,
            *[None] * (len(self._names) - len(game.scores)),
            *(" ".join(game.depends_on), " ".join(ruleset.stand_ins), game.problem),
            " ".join(self._names[player] for player in self._plans[index].seating(game.number).players),
        ]
        self._write(cells)


class LogWriter:
    """A listener that writes a log for each game. Before play starts, it refuses if any log exists."""

    def __init__(self, folder: Path, plans: Sequence[Plan]) -> None:
        self._folder = folder
        games = plans[0].games
        self._digits = max(4, len(str(games or 0)))
        if folder.is_dir():
            for path in sorted(folder.glob("*-*.yaml")):
                digits = path.stem.rpartition("-")[2]
                planned = digits.isdecimal() and 1 <= int(digits) <= (games or int(digits))
                if planned and any(path == self._path(index, int(digits)) for index in range(len(plans))):
                    refuse_to_overwrite(path)
        else:
            refuse_to_overwrite(folder)
            folder.mkdir(parents=True)

    def _path(self, index: int, number: int) -> Path:
        return self._folder / f"{'vs' if index else 'game'}-{number:0{self._digits}}.yaml"

    def __call__(self, index: int, game: GameRecord) -> None:
        with open_new(self._path(index, game.number)) as file:
            file.write((game.log or "").encode())
