"""Spreading games over an executor, and gathering them in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing
from typing import Any

from referee.simulation.compare import Comparison
from referee.simulation.plan import BUDGET, GAMES, MOVES, Experiment, Plan, PlayerKind, make_plans
from referee.simulation.playing import Played, play_games
from referee.simulation.summary import Simulation, Totals

RulesetName = str | os.PathLike[str]
# Called with the index of a plan and one of its games, in order.
Listener = Callable[[int, Played], None]

_LARGEST_BATCH = 25
# Batches handed out and not yet gathered: enough for a large cluster, without holding every game at once.
_IN_FLIGHT = 1_000


def run(
    plans: Sequence[Plan], executor: Executor | None = None, listeners: Sequence[Listener] = ()
) -> Simulation:
    totals = [Totals(plan) for plan in plans]
    comparison = Comparison(*plans) if len(plans) > 1 else None
    with closing(_games(plans, executor)) as games:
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
    """Small enough that workers finish together and an interruption is soon obeyed."""
    for index, plan in enumerate(plans):
        size = 1 if PlayerKind.LOOKAHEAD in plan.kinds else max(1, min(_LARGEST_BATCH, plan.games // 50))
        for first in range(1, plan.games + 1, size):
            yield index, first, min(first + size - 1, plan.games)


def _games(plans: Sequence[Plan], executor: Executor | None) -> Generator[tuple[int, Played], None, None]:
    pending: deque[tuple[int, Future[list[Played]]]] = deque()

    def oldest() -> Iterator[tuple[int, Played]]:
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
    experiment = Experiment(
        _stack(ruleset),
        _stack(vs or ()),
        games,
        seed,
        players,
        *settings,
        max_moves,
        budget,
        fixed_seats=fixed_seats,
    )
    return run(make_plans(experiment), executor)


def _stack(ruleset: RulesetName | Sequence[RulesetName]) -> list[str]:
    return [os.fspath(name) for name in ([ruleset] if isinstance(ruleset, str | os.PathLike) else ruleset)]
