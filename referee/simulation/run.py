"""Running a simulation: spreading its games over processes, and gathering or saving them in order."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import closing, contextmanager
from multiprocessing import active_children, parent_process
from pathlib import Path
from threading import Thread
from typing import Any

from referee.errors import RefereeError, Terminated
from referee.files import open_new, refuse_to_overwrite
from referee.game import RulesetName, ruleset_names
from referee.i18n import _
from referee.render.spreadsheet import Row
from referee.simulation.plan import BUDGET, GAMES, MOVES, Experiment, Plan, PlayerKind, make_plans
from referee.simulation.playing import GameRecord, play_games
from referee.simulation.summary import Comparison, Simulation, Totals

# Called with the index of a plan and one of its games, in order.
Listener = Callable[[int, GameRecord], None]

_LARGEST_BATCH = 25
# Batches handed out and not yet gathered: enough for a large cluster, without holding every game at once.
_IN_FLIGHT = 1_000


def run(
    plans: Sequence[Plan], executor: Executor | None = None, listeners: Sequence[Listener] = ()
) -> Simulation:
    """Plays the games of one plan, or of two to compare, and sums them up."""
    totals = [Totals(plan) for plan in plans]
    comparison = Comparison(*plans) if len(plans) > 1 else None
    with closing(_play_all(plans, executor)) as games:
        for index, game in games:
            totals[index].add(game)
            if comparison:
                comparison.add(index, game)
            for listener in listeners:
                listener(index, game)
    simulation = totals[0].summary()
    if comparison:
        simulation.vs, simulation.differences = totals[1].summary(), comparison.differences()
    return simulation


def _batches(plans: Sequence[Plan]) -> Iterator[tuple[int, int, int]]:
    """Yields (plan index, first game, last game) for small batches, so that workers finish together."""
    for index, plan in enumerate(plans):
        size = 1 if PlayerKind.LOOKAHEAD in plan.kinds else max(1, min(_LARGEST_BATCH, plan.games // 50))
        for first in range(1, plan.games + 1, size):
            yield index, first, min(first + size - 1, plan.games)


def _play_all(
    plans: Sequence[Plan], executor: Executor | None
) -> Generator[tuple[int, GameRecord], None, None]:
    pending: deque[tuple[int, Future[list[GameRecord]]]] = deque()

    def oldest() -> Iterator[tuple[int, GameRecord]]:
        index, future = pending.popleft()
        return ((index, game) for game in future.result())

    try:
        for index, first, last in _batches(plans):
            if executor is None:
                yield from ((index, game) for game in play_games(plans[index], first, last))
                continue
            pending.append((index, executor.submit(play_games, plans[index], first, last)))
            if len(pending) == _IN_FLIGHT:
                yield from oldest()
        while pending:
            yield from oldest()
    finally:
        for _index, future in pending:
            future.cancel()


def simulate(
    ruleset: RulesetName | Sequence[RulesetName],
    *,
    games: int = GAMES,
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
    seats in turn, unless `fixed_seats`. The result is the same with any `executor`, or none; it is left
    running.
    """
    settings = list((options or {}).items()), list((rulings or {}).items())
    stacks = ruleset_names(ruleset), ruleset_names(vs or ())
    experiment = Experiment(*stacks, games, seed, players, *settings, max_moves, budget, fixed_seats)
    return run(make_plans(experiment), executor)


@contextmanager
def worker_pool(count: int) -> Iterator[Executor]:
    """Processes to play games in, which never outlive the one that started them."""
    pool, wait = ProcessPoolExecutor(count, initializer=_start_worker), True
    try:
        yield pool
    except BrokenExecutor:
        raise RefereeError(_("a process that was playing games was stopped; try fewer --jobs")) from None
    except Terminated:
        wait = False
        for worker in active_children():
            worker.kill()
            worker.join()
        raise
    finally:
        pool.shutdown(wait, cancel_futures=True)


def _start_worker() -> None:
    # Ctrl-C reaches the workers too, and each would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Ends the worker if its parent is killed outright."""
    if parent := parent_process():
        parent.join()
        os._exit(2)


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
        self._digits = max(4, len(str(plans[0].games)))
        if folder.is_dir():
            for index, plan in enumerate(plans):
                for number in range(1, plan.games + 1):
                    refuse_to_overwrite(self._path(index, number))
        else:
            refuse_to_overwrite(folder)
            folder.mkdir(parents=True)

    def _path(self, index: int, number: int) -> Path:
        return self._folder / f"{'vs' if index else 'game'}-{number:0{self._digits}}.yaml"

    def __call__(self, index: int, game: GameRecord) -> None:
        with open_new(self._path(index, game.number)) as file:
            file.write((game.log or "").encode())
