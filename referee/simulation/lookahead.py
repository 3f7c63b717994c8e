"""A player who tries each move on guessed tables, and drops the worse half again and again."""

from contextlib import suppress
from math import ceil, log2
from random import Random

from referee.engine import random_moves
from referee.engine.judge import Play
from referee.engine.state import State
from referee.errors import RulesetError
from referee.language.model.values import Unseen
from referee.simulation.continuations import Continuations
from referee.simulation.endgame import Endgame, has_luck, length_if_small
from referee.simulation.outlook import Aimless
from referee.simulation.planning import Planning
from referee.simulation.secrets import View
from referee.simulation.thought import MoveBudget, MoveOption, options_of


class Lookahead:
    """One decision."""

    def __init__(self, state: State, seat: int, budget: int, random: Random) -> None:
        self._view = View(state, seat)
        self._seat = seat
        self._random = random
        self._budget = MoveBudget(budget)
        self._certain = not (self._view.has_secrets or has_luck(state))

    def ranking(self) -> list[MoveOption]:
        """The moves, best first."""
        table, budget = self._view.guess(self._random), self._budget
        try:
            options = options_of(table, self._seat, self._random)
        except (RulesetError, Unseen):
            return []
        if len(options) < 2:
            return options
        if not self._certain:
            return self._tried(table, options, 0)[0]
        length, endgame = length_if_small(table, budget, self._random), Endgame(table, self._seat, budget)
        if length:
            # Proof comes first. Some of what it leaves goes to picking among moves that don't lose.
            options = self._tried(table, options, budget.left * 9 // 10, length)[0]
            options = endgame.reordered(options, small=True, near_end=True)
            if endgame.wins:
                return options
        keep = max(0, budget.left) * (2 if length else 1) // 3
        options, near_end = self._tried(table, options, keep, length)
        return endgame.reordered(options, bool(length), near_end)

    def _tried(
        self, table: State, options: list[MoveOption], keep: int, length: int | None = None
    ) -> tuple[list[MoveOption], bool]:
        """The moves, best first, and whether the game's end came in sight. It leaves `keep` of the budget."""
        budget = self._budget
        if table.setting.ruleset.aim:
            planning = Planning(table, self._seat, budget, budget.left - keep, self._certain)
            with suppress(Aimless):
                return self._halved(options, planning, keep), planning.saw_end
        continuations = Continuations(table, self._seat, budget, budget.left - keep, length)
        return self._halved(options, continuations, keep), continuations.saw_end

    def _halved(
        self, options: list[MoveOption], trial: Planning | Continuations, keep: int
    ) -> list[MoveOption]:
        budget, random = self._budget, self._random
        for option in options:
            option.outlooks = []
        alive, dropped = options[: trial.width], options[trial.width :]
        for stages in range(ceil(log2(len(alive))), 0, -1):
            stop = budget.left - (budget.left - keep) // stages
            # All meet the same guess and the same luck, so that what differs is the move.
            while budget.left > stop and trial.try_each(
                self._view.guess(random),
                alive,
                random.getrandbits(60),
                budget.left - stop,
                budget.left - keep,
            ):
                pass
            leads = [outlook.lead for option in alive for outlook in option.outlooks]
            spread = max(leads, default=0) - min(leads, default=0) or 1
            alive.sort(key=lambda option: -sum(one.result + one.lead / spread for one in option.outlooks))
            half = ceil(len(alive) / 2)
            alive, dropped = alive[:half], alive[half:] + dropped
        return alive + dropped


def lookahead_choice(state: State, seat: int, budget: int, random: Random) -> Play | None:
    """The real table is asked only whether a move is allowed, as a player would learn by trying it."""
    for option in Lookahead(state, seat, budget, random).ranking():
        if choice := option.on(state):
            return choice
    return random_moves.random_choice(state, seat, random)
