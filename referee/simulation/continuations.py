"""Rates a move by playing on at random, for a ruleset that doesn't say what to aim for."""

from random import Random

from referee.engine.state import State
from referee.errors import RulesetError
from referee.language.model.values import Unseen
from referee.simulation.outlook import Outlook, outlook_of
from referee.simulation.thought import MoveBudget, MoveOption, random_choices

# How long a continuation is, for each player in the game. Longer ones mostly add noise.
MOVES_A_SEAT = 6
# How many continuations the budget should leave, on average, for each move that is tried at all.
TRIES_A_MOVE = 3


class Continuations:
    """It compares `width` moves at most. `saw_end` is whether it has reached the end of the game.

    Where the game has only about `length` moves to go, one try tells more, so more moves are compared.
    """

    def __init__(self, table: State, seat: int, budget: MoveBudget, steps: int, length: int | None) -> None:
        self._seat, self._budget = seat, budget
        longest = MOVES_A_SEAT * max(2, len(table.seats))
        self._horizon = max(1, min(longest, steps // 4, length + 1 if length else longest))
        self.width = max(2, steps // (self._horizon * (1 if length else TRIES_A_MOVE)))
        self.saw_end = False

    def try_each(self, table: State, options: list[MoveOption], luck: int, share: int, spare: int) -> bool:
        """Adds an outlook to each, unless that could take more than there is to `spare`."""
        if spare < len(options) * self._horizon:
            return False
        for option in options:
            before = self._budget.left
            try:
                outlook = self._continued(table.copy(), option, Random(luck), Random(luck + 1))
            except (RulesetError, Unseen):
                # A guessed table may be one that can't arise, so this needn't be the ruleset's mistake.
                outlook = Outlook()
            self._budget.left = min(self._budget.left, before - 1)
            option.outlooks.append(outlook)
        return True

    def _continued(self, state: State, option: MoveOption, random: Random, chance: Random) -> Outlook:
        budget = self._budget
        choice, stop = option.on(state), budget.left - self._horizon
        while choice:
            budget.make(state, choice, chance)
            choice = next(random_choices(state, random), None) if budget.left > stop else None
        self.saw_end |= state.ended is not None
        return outlook_of(state, self._seat)
